// The real child process around a stand-in for the engine, which misbehaves as the files' names tell it to.
import { startChild } from "../../src/isolation/start.ts";

function deepestCall(depth = 0) {
  try {
    return deepestCall(depth + 1);
  } catch {
    return depth;
  }
}

await startChild(import.meta.url, async (request, hooks) => {
  for (const file of request.package.files.filter((it) => !request.unparseable.includes(it))) {
    hooks.onParse(file);
    if (file.startsWith("crash")) process.kill(process.pid, "SIGKILL");
    hooks.onParse(null);
    hooks.onProgress(`read ${file}`);
    if (file === "die") process.kill(process.pid, "SIGKILL");
    if (file === "trap") throw new WebAssembly.RuntimeError("unreachable");
    if (file === "caught trap") hooks.onFault(new WebAssembly.RuntimeError("unreachable"));
    if (file === "throw") throw new TypeError("no such value\n    at somewhere");
    while (file === "hang");
    while (file === "busy") hooks.onProgress(String(process.pid));
  }
  const facts = { pid: process.pid, env: Object.keys(process.env), depth: deepestCall(), launch: request.launch };
  return { servers: [facts], wantedDependencies: [] };
});
