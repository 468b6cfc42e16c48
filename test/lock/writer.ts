// Adds entries to a lock as fast as it can, and prints the name of each once it is in.
import { exclusively } from "../../src/lock/exclusive.ts";
import { lockText, readLock, signed } from "../../src/lock/file.ts";
import { readKey } from "../../src/lock/key.ts";
import { KEY_ENV, lockedServer } from "./approve.ts";

const [file = "", prefix, count] = process.argv.slice(2);
for (let index = 0; index < Number(count); index++) {
  const server = signed(lockedServer({}, { name: `${prefix}-${index}` }), readKey(KEY_ENV));
  await exclusively(file, (replace) => replace(file, lockText(readLock(file).servers, [server])));
  console.log(server.name);
}
