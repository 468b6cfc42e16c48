import { createHash } from "node:crypto";

/** The id under which Git keeps a file of these contents. */
export const gitBlobId = (bytes: Uint8Array): string =>
  createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
