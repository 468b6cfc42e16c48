// The entry of the process that analyses. It is apart from the main one because the native parser can crash.
import { fileURLToPath } from "node:url";
import { loadBundle } from "./compiled.ts";
import type { Analyse } from "./serve.ts";
import { startChild } from "./start.ts";

let afterwards = () => {};

startChild(import.meta.url, async () => {
  const file = fileURLToPath(new URL("./engine.cjs", import.meta.url));
  const engine = loadBundle<{ analyse: Analyse }>(file, process.env.MCPASSAY_COMPILED);
  return (request, hooks) => {
    const analysis = engine.exports.analyse(request, hooks);
    if (analysis.servers.length > 0) afterwards = engine.save;
    return analysis;
  };
}).then(() => afterwards());
