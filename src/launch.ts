#!/usr/bin/env node
// The executable. The analysing process takes as long to start as the command takes to load, so it is started first.
import { fileURLToPath } from "node:url";
import { likelyFrontEnd } from "./isolation/guess.ts";
import { startSpare } from "./isolation/spawn.ts";
import { compiledFolder } from "./sources/cache-folder.ts";

const compileCache = compiledFolder();
const use = process.argv[2] === "guard" ? "guard" : "review";
const warm = likelyFrontEnd(process.argv.slice(2));
if (warm) startSpare({ compileCache, warm });

import("./isolation/compiled.ts").then(async ({ loadBundle }) => {
  const file = fileURLToPath(new URL("./command.cjs", import.meta.url));
  const command = loadBundle<typeof import("./cli/main.ts")>(file, compileCache, use);
  if (await command.exports.main()) command.save?.();
  // Once all is written, there is no need to take the heap apart.
  process.once("beforeExit", () => process.exit());
});
