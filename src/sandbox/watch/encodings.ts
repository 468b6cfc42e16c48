// What bytes may say once the usual encodings are taken off, in any order.
import zlib from "node:zlib";

const MAX_DEPTH = 4;
const MAX_TOTAL_BYTES = 48 * 2 ** 20;
const UNPACK = { finishFlush: zlib.constants.Z_SYNC_FLUSH, maxOutputLength: 8 * 2 ** 20 };
const GZIP_START = "\x1f\x8b\x08";

function* unpacked(bytes: Buffer, text: string): Generator<Buffer> {
  const attempts = [
    () => zlib.inflateSync(bytes, UNPACK),
    () => zlib.inflateRawSync(bytes, UNPACK),
    () => zlib.brotliDecompressSync(bytes, { maxOutputLength: UNPACK.maxOutputLength }),
  ];
  // Also inside a form's part, where other bytes follow it. A header with no name in it has ten bytes.
  for (let at = text.indexOf(GZIP_START); at >= 0 && attempts.length < 10; at = text.indexOf(GZIP_START, at + 1)) {
    const hasName = ((bytes[at + 3] ?? 0) & 8) !== 0;
    const start = hasName ? text.indexOf("\0", at + 10) + 1 : at + 10;
    attempts.push(() => zlib.inflateRawSync(bytes.subarray(start), UNPACK));
  }
  for (const attempt of attempts) {
    try {
      yield attempt();
    } catch {
      // It was not packed that way.
    }
  }
}

function* decoded(bytes: Buffer, text: string): Generator<Buffer> {
  const unescaped = text
    .replace(/%([0-9a-f]{2})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\\[rn]|\\(?=\/)/g, (escaped) => (escaped.length > 1 ? "\n" : ""));
  if (unescaped !== text) yield Buffer.from(unescaped, "latin1");
  yield* unpacked(bytes, text);
  // A run may begin with letters that are no part of the encoding, so each alignment is tried.
  const unwrapped = text.replace(/\r?\n/g, "");
  for (const [run] of unwrapped.matchAll(/[0-9a-f]+/gi)) {
    if (run.length >= 32) for (const skip of [0, 1]) yield Buffer.from(run.slice(skip), "hex");
  }
  for (const [run] of unwrapped.matchAll(/[\w+/-]+/g)) {
    if (run.length >= 24) for (const skip of [0, 1, 2, 3]) yield Buffer.from(run.slice(skip), "base64");
  }
}

/** The bytes themselves and then each decoding of them, as Latin-1 text, within a budget. */
export function* readings(bytes: Buffer): Generator<string> {
  let budget = MAX_TOTAL_BYTES;
  let level = [bytes];
  yield bytes.toString("latin1");
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const next: Buffer[] = [];
    for (const encoded of level) {
      // The attempts at unpacking cost as much, however short it is.
      budget -= 16_384;
      if (budget < 0) return;
      for (const plain of decoded(encoded, encoded.toString("latin1"))) {
        yield plain.toString("latin1");
        budget -= plain.length;
        if (budget < 0) return;
        if (plain.length >= 16) next.push(plain);
      }
    }
    level = next.sort((a, b) => b.length - a.length);
  }
}
