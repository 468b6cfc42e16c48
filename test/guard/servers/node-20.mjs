// The conformance suite imports `fs.globSync` for a command that we do not run. Node 20 has none.
import fs from "node:fs";
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

if (isMainThread && !fs.globSync) register(import.meta.url);

export function resolve(name, context, next) {
  if (name !== "fs" || !context.parentURL.includes("/conformance/dist/")) return next(name, context);
  return { url: 'data:text/javascript,export * from "node:fs"; export const globSync = null;', shortCircuit: true };
}
