import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";

const RELATIVE_IMPORT = /(from |import\()"(\.[^"]*)\.ts"/g;

/** The declaration files that index.d.ts reaches, as a map from name to text. */
export function declarations(root) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-types-"));
  try {
    const tsc = path.join(path.dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin/tsc");
    execFileSync(process.execPath, [tsc, "-p", "tsconfig.build.json", "--outDir", scratch], {
      cwd: root,
      // Under `npm pack`, stdout is the tarball's name.
      stdio: ["ignore", process.stderr, process.stderr],
    });
    return reachable(scratch);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function reachable(folder) {
  const files = new Map();
  const names = new Set(["index.d.ts"]);
  for (const name of names) {
    const text = fs.readFileSync(path.join(folder, name), "utf8");
    for (const [, , stem] of text.matchAll(RELATIVE_IMPORT)) names.add(path.join(path.dirname(name), `${stem}.d.ts`));
    // tsc leaves `.ts` in declarations, which a consumer's older compiler refuses.
    files.set(name, text.replace(RELATIVE_IMPORT, '$1"$2.js"'));
  }
  return files;
}
