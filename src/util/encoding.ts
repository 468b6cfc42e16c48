// Text as editors and shells save it: UTF-8, or UTF-16 as from Windows PowerShell's `>`.

export type Encoding = "utf-8" | "utf-16le" | "utf-16be";

export function encodingOf([first, second]: Uint8Array): Encoding {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  return (first === 0xfe && second === 0xff) || (first === 0 && second !== 0) ? "utf-16be" : "utf-8";
}

/** With its byte order mark and its line ends as they are. */
export function decodeExactly(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  // Not every build of Node can decode the big-endian form.
  const ordered = encoding === "utf-16be" ? Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16() : bytes;
  return new TextDecoder(encoding === "utf-8" ? encoding : "utf-16le", { ignoreBOM: true }).decode(ordered);
}

/** With no byte order mark, and lines that end in `\n`. */
export function decodeText(bytes: Uint8Array): string {
  return decodeExactly(bytes)
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n");
}
