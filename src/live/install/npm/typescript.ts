// Starts TypeScript that has no build, or whose build needs what the sandbox lacks.
import path from "node:path";
import { APP, makeReadable, writableApp } from "../app.ts";
import { runSteps } from "../steps.ts";
import type { InstallStep, Job } from "../types.ts";
import { extract } from "./modules.ts";
import type { Registry } from "./registry.ts";

const ESBUILD = { name: `@esbuild/linux-${process.arch}`, wanted: "0.28.2" };
const TOOL = "/opt/esbuild";

// tsx and Bun give an ES module these too.
const BANNER =
  'import { createRequire as __r } from "node:module"; Object.assign(globalThis, ' +
  "{ require: __r(import.meta.url), __filename: import.meta.filename, __dirname: import.meta.dirname });";

const SCRIPT = `${TOOL}/bin/esbuild "$1" --bundle --packages=external --platform=node --target=node$4 \
--log-level=error --log-override:empty-import-meta=error --format=$2 --outfile="$3"`;

/** The files that it may make: beside the entry, so that paths from there still hold. */
export const transpiled = (entry: string) => [`${entry}.cjs`, `${entry}.mjs`];

/** `entry` is from the stage's top. */
export async function transpile(entry: string, draft: string, registry: Registry, job: Job): Promise<InstallStep[]> {
  const release = await registry.pick(ESBUILD);
  const tool = path.join(draft, "esbuild");
  await extract(await registry.archive(release), release, tool);
  makeReadable(tool);
  const file = path.posix.join(APP, entry);
  const asModule = `set -- "$1" esm "$1.mjs" $4; ${SCRIPT} --banner:js='${BANNER}'`;
  const script = job.source.manifest.type === "module" ? asModule : `${SCRIPT} 2>/dev/null || { ${asModule}; }`;
  const run = { command: "/bin/sh", args: ["-c", script, "sh", file, "cjs", `${file}.cjs`, process.versions.node] };
  return runSteps(
    [{ package: job.source.package.name, kind: "build", command: `esbuild ${entry}`, run }],
    { mounts: [writableApp(draft), { source: tool, target: TOOL, access: "read" }] },
    job,
  );
}
