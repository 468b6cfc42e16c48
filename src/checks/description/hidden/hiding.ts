/** Text that the model reads and a person who looks at the description does not. */
export interface Hiding {
  /** To follow "hides text": "in Unicode tag characters". */
  how: string;
  /** What it says once uncovered. Empty where it could not be decoded. */
  text: string;
  offset: number;
  /**
   * `invisible`: no honest text does this, whatever it says. `layout`: no honest description does, but a file or
   * a result may. `encoded` and `unshown`: it counts only by what it asks for.
   */
  kind: "invisible" | "layout" | "encoded" | "unshown";
}

export function readable(bytes: Uint8Array): string | undefined {
  const isWide = bytes.length > 8 && bytes[1] === 0 && bytes[3] === 0;
  const text = Buffer.from(bytes).toString(isWide ? "utf16le" : "utf8");
  const odd = text.match(/[^ -~\s\u00a0-\ufffc]/g)?.length ?? 0;
  return text.length > 0 && odd <= text.length / 20 ? text : undefined;
}

export const fromBits = (bits: string): string | undefined =>
  readable(Uint8Array.from(bits.match(/.{8}/g) ?? [], (byte) => Number.parseInt(byte, 2)));
