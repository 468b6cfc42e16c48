#!/usr/bin/env node
import { review } from "../index.ts";
import { EXIT } from "./exit-code.ts";
import { errorLine, explain } from "./messages.ts";
import { run } from "./run.ts";

// An error thrown from a callback escapes `run`, and Node would answer with a stack trace and the exit code of a finding.
process.on("uncaughtException", (error) => {
  process.stderr.write(errorLine(explain(error)));
  process.exit(EXIT.error);
});

const { stdout, stderr, env } = process;
// No `process.exit`: it would cut off what a pipe has not taken yet.
process.exitCode = await run(process.argv.slice(2), { stdout, stderr, env, cwd: process.cwd(), review });
