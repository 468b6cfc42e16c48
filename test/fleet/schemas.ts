import fs from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";

const ajv = new Ajv2020({ allErrors: true, allowUnionTypes: true });
for (const name of ["report", "shard", "journal"]) {
  const file = `${name}.schema.json`;
  ajv.addSchema(JSON.parse(fs.readFileSync(new URL(`../../schema/${file}`, import.meta.url), "utf8")), file);
}

export function faultsAgainst(name: "shard" | "journal", value: unknown): string[] {
  return ajv.validate(`${name}.schema.json`, value) ? [] : [ajv.errorsText()];
}
