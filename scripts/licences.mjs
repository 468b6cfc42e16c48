import fs from "node:fs";
import path from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/** The licence of each package that esbuild put in the bundle or that a file was `copied` from, as one text. */
export function thirdPartyLicences(root, metafile, copied) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input) ?? []));
  for (const name of copied) folders.add(`node_modules/${name}`);
  const notices = [...folders].sort().map((folder) => notice(path.resolve(root, folder)));
  return ["mcpassay bundles these packages.\n", ...notices].join(`\n${"-".repeat(80)}\n\n`);
}

function notice(folder) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
  const file = fs.readdirSync(folder).find((entry) => /^(licen[cs]e|copying)/i.test(entry));
  if (!file && !license) throw new Error(`${name} is bundled, but states no licence`);
  const text = file ? fs.readFileSync(path.join(folder, file), "utf8").trim() : "The package ships no licence text.";
  return `${name} ${version} (${license ?? "see below"})\n\n${text}\n`;
}
