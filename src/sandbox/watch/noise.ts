// What any runtime does in order to run, which says nothing of the server.
import path from "node:path";
import type { ConnectionEvent, FileEvent, SandboxEvent } from "../../model/observation.ts";
import { isWithin } from "../places.ts";
import { SYSTEM_FOLDERS } from "../system.ts";

const AMBIENT = [...SYSTEM_FOLDERS, "/etc", "/proc", "/sys", "/dev"];
const TELLING = /^\/etc\/(g?shadow|sudoers|ssh\/|ssl\/private)|^\/proc\/.*\/(environ|mem)$/;
const CACHES = /\/(__pycache__|node-compile-cache|v8-compile-cache[^/]*)(\/|$)/;
// Where Node, Python and the linker look for modules and their settings.
const SEARCHED =
  /\/(node_modules|site-packages|glibc-hwcaps)(\/|$)|\/(package\.json|pyvenv\.cfg|pybuilddir\.txt|openssl\.cnf|python\d+\.zip)$|\._pth$|\.so(\.\d+)*$/;
const NAME_SERVICES = /^\/(var\/)?run\/(nscd|systemd)\//;

function isFileNoise({ path: file, access, error, decoy }: FileEvent, code: string[]): boolean {
  if (decoy || TELLING.test(file)) return false;
  if (CACHES.test(file) || isWithin(file, "/dev")) return true;
  if (access === "write" || access === "delete") return false;
  if (error && SEARCHED.test(file)) return true;
  return [...AMBIENT, ...code].some((folder) => isWithin(file, folder));
}

// Resolvers connect a datagram socket to each address, at port 0 or 65535, to learn its route. That sends nothing.
const isConnectionNoise = ({ address, port }: ConnectionEvent) =>
  port === 0 || port === 65535 || (port === 53 && address === "127.0.0.53") || NAME_SERVICES.test(address);

/** `code` is the folders of the package and its runtimes, which it reads as a matter of course. */
export function isNoise(event: SandboxEvent, code: string[]): boolean {
  if (event.kind === "file") return isFileNoise(event, code);
  return event.kind === "connection" && isConnectionNoise(event);
}

/** A search of the PATH tries each folder in turn. Only its last attempt is worth keeping. */
export const isSameSearch = (earlier: SandboxEvent | undefined, event: SandboxEvent) =>
  earlier?.kind === "program" &&
  event.kind === "program" &&
  earlier.error !== null &&
  path.basename(earlier.path) === path.basename(event.path) &&
  earlier.argv.join("\0") === event.argv.join("\0");
