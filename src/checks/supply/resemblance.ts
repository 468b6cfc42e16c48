// Whether a name is a slip of the hand or the eye away from a well-known one.
import type { Package } from "../../model/package.ts";
import { wellKnownIn } from "./well-known.ts";

type Ecosystem = Package["ecosystem"];

/** One letter more, less or other makes another word of a short one: `git` and `gist`, `color` and `colon`. */
const SHORTEST_WORD = { swapped: 5, edited: 7 };
const PROTOCOL_SCOPE = "@modelcontextprotocol/";

const wordsOf = (name: string) => name.split(/[-_./]/);
const asSeen = (text: string) =>
  text.replaceAll("rn", "m").replaceAll("vv", "w").replaceAll("0", "o").replace(/[1i]/g, "l");
const undoubled = (text: string) => text.replace(/([a-z])\1+/g, "$1");

function isSlipOfWord(word: string, known: string): boolean {
  if (known.length < SHORTEST_WORD.swapped) return false;
  if (asSeen(word) === asSeen(known) || undoubled(word) === undoubled(known)) return true;
  let start = 0;
  while (start < known.length && word[start] === known[start]) start++;
  const [ours, theirs] = [word.slice(start), known.slice(start)];
  if (theirs.length > 1 && ours === `${theirs[1]}${theirs[0]}${theirs.slice(2)}`) return true;
  // At either end, a letter or digit is how relatives are named: `preact`, `mysql2`, `requests`.
  if (known.length < SHORTEST_WORD.edited || start === 0 || theirs.length < 2 || /\d/.test(`${ours[0]}${theirs[0]}`))
    return false;
  return ours.slice(1) === theirs || ours === theirs.slice(1) || (start > 2 && ours.slice(1) === theirs.slice(1));
}

function isSlip(name: string, known: string): boolean {
  if (name === known || Math.abs(name.length - known.length) > 3) return false;
  const [ours, theirs] = [wordsOf(name), wordsOf(known)];
  if (ours.join("") === theirs.join("")) return known.length >= SHORTEST_WORD.edited;
  const differing = theirs.flatMap((word, index) => (word === ours[index] ? [] : [index]));
  const [index = 0] = differing;
  return (
    ours.length === theirs.length && differing.length === 1 && isSlipOfWord(ours[index] ?? "", theirs[index] ?? "")
  );
}

/** An npm scope, or a Go module's host and account, and what follows. Only the owner can publish under it. */
function ownerAndRest(name: string, ecosystem: Ecosystem): [owner: string, rest: string] {
  const parts = name.split("/");
  const owned = ecosystem === "go" ? 2 : Number(name.startsWith("@"));
  return [parts.slice(0, owned).join("/").replace(/^@/, ""), parts[owned] ?? ""];
}

/** The well-known name that this one could be taken for. Null for a well-known one itself. */
export function lookAlikeOf(written: string, ecosystem: Ecosystem): string | null {
  const name = (ecosystem === "pypi" ? written.replace(/[-_.]+/g, "-") : written).toLowerCase();
  const names = wellKnownIn(ecosystem);
  if (names.has(name)) return null;
  const [owner, rest] = ownerAndRest(name, ecosystem);
  for (const known of names) {
    const [knownOwner, knownRest] = ownerAndRest(known, ecosystem);
    if (owner && rest === knownRest) {
      // A fork keeps the name under an owner of its own, which says so plainly.
      const isDressedUp = owner.replace(/[-_](go|js|io|dev|org|official)$/, "") === knownOwner;
      if (owner !== knownOwner && (isSlip(owner, knownOwner) || isDressedUp)) return known;
    } else if (!owner && !knownOwner && isSlip(name, known)) return known;
    else if (!owner && known.startsWith(PROTOCOL_SCOPE) && wordsOf(name).join("") === wordsOf(known.slice(1)).join(""))
      return known;
  }
  return null;
}
