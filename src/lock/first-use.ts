// A lock made with no sandbox holds what the code settles. The rest is pinned when the guard first sees it.
import { ConfigError } from "../model/errors.ts";
import { HOLE } from "../model/evidence.ts";
import type { ListName } from "../model/live.ts";
import type { Definition, Definitions, Part, SignedServer } from "../model/lock.ts";
import { at, isFields } from "../util/json.ts";
import { shown } from "../util/messages.ts";
import { canonicalList, idOf } from "./definitions.ts";
import { exclusively } from "./exclusive.ts";
import { lockText, readLock, signed, trusted } from "./file.ts";
import type { Key } from "./key.ts";

const squeezed = (text: string) => text.replace(/\s+/g, " ").trim();

/** An SDK may indent a docstring anew or cut its sections off, but adds no words. `HOLE` stands for any text. */
function fitsCode(expected: unknown, offered: unknown): boolean {
  if (typeof expected !== "string" || offered === undefined || offered === null) return true;
  if (typeof offered !== "string") return false;
  const text = squeezed(offered);
  const [first = "", ...others] = expected.split(HOLE).map(squeezed);
  if (first.startsWith(text)) return true;
  const last = others.pop();
  if (last === undefined || !text.startsWith(first)) return false;
  let done = first.length;
  for (const piece of others) {
    done = text.indexOf(piece, done);
    if (done < 0) return false;
    done += piece.length;
  }
  return text.endsWith(last) && text.length - last.length >= done;
}

/** Each description that both have, at any depth. */
function descriptionsFit(expected: unknown, offered: unknown): boolean {
  if (!isFields(expected) || !isFields(offered)) return true;
  return Object.entries(expected).every(([key, value]) =>
    key === "description" && typeof value === "string"
      ? fitsCode(value, at(offered, key))
      : descriptionsFit(value, at(offered, key)),
  );
}

/** What contradicts the code keeps the code's form, so that it shows as changed. An id of `HOLE` stands for any other. */
function pinnedList(kind: ListName, expected: Definition[], offered: readonly unknown[]): Definition[] {
  const takesOthers = expected.some((it) => idOf(kind, it) === HOLE);
  const pinned = canonicalList(kind, offered).flatMap((definition) => {
    const known = expected.filter((it) => idOf(kind, it) === idOf(kind, definition));
    if (known.length === 0) return takesOthers ? [definition] : [];
    return known.some((it) => descriptionsFit(it, definition)) ? [definition] : known;
  });
  return canonicalList(kind, pinned);
}

/** `offered` is the whole list, from all its pages, or the instructions. */
function withPinned(definitions: Definitions, part: Part, offered: unknown): Definitions {
  if (part !== "instructions")
    return { ...definitions, [part]: pinnedList(part, definitions[part], Array.isArray(offered) ? offered : []) };
  if (!fitsCode(definitions.instructions, offered)) return definitions;
  return { ...definitions, instructions: typeof offered === "string" ? offered : null };
}

/**
 * Pins one of `server.unpinned`, signs the entry again and returns it. Where another guard was first, its pin stands.
 * Throws `ConfigError` where the lock cannot be written.
 */
export function pinOnFirstUse(
  file: string,
  server: SignedServer,
  key: Key,
  part: Part,
  offered: unknown,
): Promise<SignedServer> {
  return exclusively(file, (replace) => {
    const { servers } = readLock(file);
    const current = servers.find(({ name }) => name === server.name);
    if (!current || trusted(current, key).code.hash !== server.code.hash)
      throw new ConfigError(`the lock's entry for ${shown(server.name)} has changed since it started. Start it again`);
    if (!current.unpinned.includes(part)) return current;
    const definitions = withPinned(current.definitions, part, offered);
    const pinned = signed({ ...current, definitions, unpinned: current.unpinned.filter((it) => it !== part) }, key);
    replace(file, lockText(servers, [pinned]));
    return pinned;
  });
}
