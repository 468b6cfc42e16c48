#!/usr/bin/env node
// The executable: it loads the command from the code that V8 compiled in an earlier run.
import { fileURLToPath } from "node:url";
import { loadBundle } from "./isolation/compiled.ts";
import { compiledFolder } from "./sources/cache-folder.ts";

const file = fileURLToPath(new URL("./command.cjs", import.meta.url));
const command = loadBundle<typeof import("./cli/main.ts")>(file, compiledFolder());
if (await command.exports.main()) command.save();
