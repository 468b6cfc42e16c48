import fs from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";

const text = fs.readFileSync(new URL("../../schema/report.schema.json", import.meta.url), "utf8");

function faultFinder(schema: object): (report: unknown) => string[] {
  const validate = new Ajv2020({ allErrors: true, allowUnionTypes: true }).compile(schema);
  return (report) => {
    validate(report);
    return (validate.errors ?? []).map(({ instancePath, params }) => `${instancePath} ${JSON.stringify(params)}`);
  };
}

/** Against the schema as it is published. */
export const schemaFaults = faultFinder(JSON.parse(text));

/** Against the same schema closed to other fields, so that a field cannot ship undescribed. */
export const closedSchemaFaults = faultFinder(
  JSON.parse(text, (_key, value) => (value?.properties ? { ...value, additionalProperties: false } : value)),
);
