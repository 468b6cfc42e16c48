import { createHash } from "node:crypto";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { sha256 } from "../../util/sha256.ts";
import { zipArchive } from "../archive/read-zip.ts";
import { checkUnpackedSize } from "../limits.ts";
import { baseAddress, get } from "../net/get.ts";
import { checksumIn } from "./go-mod.ts";
import { escaped } from "./module-path.ts";
import { ADVICE, type ProxiedModule } from "./proxy.ts";
import type { GoSettings } from "./settings.ts";

/** The `h1:` of go.sum: a hash of the sorted list of a zip's files and their hashes. */
export async function checksumOf(zip: Buffer, label: string): Promise<string> {
  const files: [name: Buffer, hash: string][] = [];
  let bytes = 0;
  await zipArchive(zip, label).read(({ path, size }) => {
    bytes += size;
    checkUnpackedSize(label, bytes);
    return (content) => files.push([Buffer.from(path), sha256(content)]);
  });
  const lines = files.sort(([a], [b]) => Buffer.compare(a, b)).map(([name, hash]) => `${hash}  ${name}\n`);
  return `h1:${createHash("sha256").update(lines.join("")).digest("base64")}`;
}

/** Asks the user's checksum database, through the proxy if that offers it. Null where there is no answer. */
export async function publishedChecksum(
  { name, address }: NonNullable<GoSettings["checksums"]>,
  { base: proxy, module }: ProxiedModule,
  version: string,
  signal: AbortSignal,
): Promise<string | null> {
  const read = (base: URL, file: string) =>
    get({
      base,
      url: new URL(file, base),
      label: module,
      signal,
      headers: {},
      advice: ADVICE,
      mostBytes: SOURCE_LIMITS.manifestBytes,
    }).then(
      ({ body }) => body.toString(),
      () => null,
    );
  const mirror = new URL(`sumdb/${name}/`, proxy);
  const database = address ?? ((await read(mirror, "supported")) === null ? baseAddress(`https://${name}`) : mirror);
  const record = database && (await read(database, `lookup/${escaped(module)}@${escaped(version)}`));
  return checksumIn(record ?? "", module, version);
}
