import { HOLE } from "../model/evidence.ts";
import type { Effect } from "../model/server-map.ts";

export type Change = "write" | "delete";

/** Calls that look at a file's name or size but not its contents. Validators make them before they decide. */
export function onlyInspects(effect: Effect): boolean {
  return (
    effect.kind === "file" &&
    /(^|\.)(realpath|[lf]?stat|exists|pathExists|access|readlink|getsize|get[mca]time|samefile|EvalSymlinks)(Sync)?(\.native)?$/i.test(
      effect.api,
    )
  );
}

export function makesFolder({ kind, api }: Effect): boolean {
  return kind === "file" && /mkdir|makedirs|ensureDir/i.test(api);
}

export function runsOnHost(effect: Effect): boolean {
  return effect.kind === "shell" || effect.kind === "process" || effect.kind === "code";
}

export function usesNetwork(effect: Effect): boolean {
  return effect.kind === "http" || effect.kind === "navigate" || effect.kind === "service";
}

/** The caller's argument opens the command, path, URL or statement. */
export function takenWhole({ flows }: Effect): boolean {
  return flows.some(({ role, before }) => role === "text" && !before.trim());
}

export function programOf({ text }: Effect): string | null {
  return /^(?:\S*\/)?([\w.+-]+)(?:\s|$)/.exec(text.slice(0, 200))?.[1] ?? null;
}

/** The library of a call. A Go module's name holds dots of its own, before its last slash. */
export function libraryOf({ api }: Pick<Effect, "api">): string {
  const end = api.indexOf(".", api.lastIndexOf("/") + 1);
  return end < 0 ? api : api.slice(0, end);
}

/** The fixed host of a URL; null where any of it is not constant. */
export function hostOf(effect: Effect): string | null {
  return usesNetwork(effect) ? hostIn(effect.text) : null;
}

export function hostIn(url: string): string | null {
  const authority = /^[a-z][a-z\d+]*:\/\/([^/?#\s]*)/i.exec(url)?.[1];
  const host = authority?.slice(authority.lastIndexOf("@") + 1).replace(new RegExp(`(:[\\d${HOLE}]*)?${HOLE}?$`), "");
  return host && /^([\w-]+(\.[\w-]+)+|localhost|\[[\da-f:]+\])$/i.test(host) ? host.toLowerCase() : null;
}

/** What an effect surely changes. A POST is left out, since searches and GraphQL queries use it too. */
export function changeOf(effect: Effect): Change | null {
  if (effect.kind === "service" && /\.post$/i.test(effect.api)) return null;
  if (effect.action === "write" || effect.action === "delete") return effect.action;
  const text = effect.text.trimStart().slice(0, 200);
  switch (effect.kind) {
    case "http":
      if (effect.method === "DELETE") return "delete";
      return effect.method === "PUT" || effect.method === "PATCH" ? "write" : null;
    case "sql":
      if (/^(delete|drop|truncate)\b/i.test(text)) return "delete";
      return /^(insert|update|replace|merge|alter|grant|create(?! .{0,30}(if not exists|temp)))\b/i.test(text)
        ? "write"
        : null;
    case "shell":
    case "process":
      if (/--dry-run|--help/.test(text)) return null;
      if (/^(rm|rmdir|kill|pkill|git (clean|rm)|kubectl delete|docker (rm|rmi|kill)|helm uninstall)\s/.test(text))
        return "delete";
      return /^(mv|chmod|git (push|commit|reset|merge|rebase)|kubectl (apply|create|patch|scale)|npm publish)(\s|$)/.test(
        text,
      )
        ? "write"
        : null;
    default:
      return null;
  }
}

export const effectsBefore = (effect: Effect, effects: Effect[]): Effect[] => effects.slice(0, effects.indexOf(effect));
