/** Text as editors and shells save it: UTF-8, or UTF-16 as from Windows PowerShell's `>`. Lines come to end in `\n`. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const isLittle = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const isBig = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  // Not every build of Node can decode the big-endian form.
  const ordered = isBig ? Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16() : bytes;
  return new TextDecoder(isLittle || isBig ? "utf-16le" : "utf-8").decode(ordered).replace(/\r\n?/g, "\n");
}
