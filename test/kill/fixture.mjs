// A guard in small: it registers itself, and starts a server whose descendants try to outlive it. Each prints its pid.
import { spawn } from "node:child_process";

const [role, bundle, name] = process.argv.slice(2);
const start = (next, options) =>
  spawn(process.execPath, [import.meta.filename, next], { stdio: ["ignore", "inherit", "ignore"], ...options });
// So that none is left when a test fails.
setTimeout(() => process.exit(), 120_000);
process.on("SIGTERM", () => role === "guard" && process.exit());

if (role === "guard") {
  const { registerRun } = await import(bundle);
  const run = await registerRun({ name, credentials: [{ name: "GITHUB_TOKEN" }] }, process.env);
  await run.started(start("server", { detached: true, env: { ...process.env, ...run.marker } }).pid);
}
if (role === "server") {
  start("child", { env: {}, detached: true });
  start("leaves-group-member", { env: {} });
  if (process.platform === "linux") start("leaves-daemon");
}
if (role === "leaves-group-member") start("group-member");
if (role === "leaves-daemon") start("daemon", { detached: true });
if (role.startsWith("leaves")) process.exit();
console.log(JSON.stringify([role, process.pid]));
