import { eastAsianWidth } from "get-east-asian-width";

const COMBINING = /[\p{Mn}\p{Me}]/u;
const FIRST_COMBINING = 0x300;

function columnsOfCharacter(character: string): number {
  const codePoint = character.codePointAt(0) ?? 0;
  if (codePoint < FIRST_COMBINING) return 1;
  return COMBINING.test(character) ? 0 : eastAsianWidth(codePoint);
}

/** The room that text takes in a terminal. It must have been through `visible`, which undoes joined emoji. */
export function columnsOf(text: string): number {
  let columns = 0;
  for (const character of text) columns += columnsOfCharacter(character);
  return columns;
}

/** The longest start of `text` that fits. */
export function fitting(text: string, columns: number): string {
  let used = 0;
  let length = 0;
  for (const character of text) {
    used += columnsOfCharacter(character);
    if (used > columns) break;
    length += character.length;
  }
  return text.slice(0, length);
}

export function clip(text: string, columns: number): string {
  return fitting(text, columns) === text ? text : `${fitting(text, columns - 1).trimEnd()}…`;
}
