// The entry of dist/server.cjs, which `mcpassay serve` starts. It is a program by itself, so that it can be reviewed.
import { parseArgs } from "node:util";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createServer } from "./server.ts";

const { values } = parseArgs({
  options: { folder: { type: "string", multiple: true }, clients: { type: "boolean" }, offline: { type: "boolean" } },
});

serveStdio(() =>
  createServer({ folders: values.folder ?? [], clients: values.clients ?? false, offline: values.offline ?? false }),
);
