// Boils a handler's effects down to deeds, and says each in words.
import { changeOf, hostIn, hostOf, onlyInspects, programOf, takenWhole } from "../checks/effects.ts";
import { namesCredential } from "../checks/secrets.ts";
import type { Conduct, Disclosure } from "../model/conduct.ts";
import type { Location } from "../model/evidence.ts";
import type { Deed, DeedKind } from "../model/profile.ts";
import type { Effect } from "../model/server-map.ts";

export interface Sighting {
  location: Location;
  /** The variables and flags that must be set for it to happen. */
  settings: string[];
}

const LISTS_FOLDER = /(readdir|opendir|listdir|scandir|iterdir|walk(Dir)?|glob(by)?)(Sync)?$/i;

const named = (kind: DeedKind, object: string | null): Deed => (object ? `${kind} ${object}` : kind);

export function partsOf(deed: Deed): [kind: DeedKind, object: string] {
  const [kind, ...object] = deed.split(" ");
  return [kind as DeedKind, object.join(" ")];
}

function networkDeeds(effect: Effect): Deed[] {
  const change = changeOf(effect);
  const isCallers = effect.kind !== "service" && takenWhole(effect);
  return [isCallers ? "any-url" : named("host", hostOf(effect)), ...(change ? [`remote-${change}` as const] : [])];
}

function deedsOfEffect(effect: Effect): Deed[] {
  switch (effect.kind) {
    case "shell":
      return ["shell", named("program", programOf(effect))];
    case "process":
      return [named("program", programOf(effect))];
    case "file":
      return onlyInspects(effect)
        ? []
        : [`file-${changeOf(effect) ?? (LISTS_FOLDER.test(effect.api) ? "list" : "read")}`];
    case "http":
    case "service":
      return networkDeeds(effect);
    case "navigate":
      return ["browser", ...networkDeeds(effect)];
    case "page-action":
      return ["browser"];
    case "sql":
      return [takenWhole(effect) ? "any-sql" : `sql-${changeOf(effect) ?? "read"}`];
    case "template":
      return [];
    default:
      return [effect.kind];
  }
}

function deedOfDisclosure({ kind, name, sink, target }: Disclosure): Deed | null {
  const isSecret = kind === "file" || (kind === "variable" && namesCredential(name));
  const what = kind === "environment" ? "the environment" : isSecret ? name : null;
  if (what === null) return null;
  if (sink === "result") return `returns ${what}`;
  if (sink !== "url" && sink !== "header" && sink !== "body") return null;
  const host = hostIn(target);
  return host ? `sends ${what} to ${host}` : `sends ${what}`;
}

const SECRET_FILE = /(?:^|\/)(\.(?:ssh|aws|gnupg|kube|docker|azure)(?=\/|$)|\.(?:netrc|npmrc|pypirc|git-credentials)$)/;

/** Each deed where it needs the fewest settings. */
export function deedsOf(effects: Effect[], conduct: Conduct | undefined): Map<Deed, Sighting> {
  const deeds = new Map<Deed, Sighting>();
  const add = (deed: Deed | null, { location, settings: all }: Sighting) => {
    // Whoever uses a server gives it its credential.
    const settings = all.filter((name) => !namesCredential(name));
    if (deed && settings.length < (deeds.get(deed)?.settings.length ?? Infinity))
      deeds.set(deed, { location, settings });
  };
  for (const effect of effects) {
    for (const deed of deedsOfEffect(effect)) add(deed, effect);
    const secret = effect.kind === "file" && !onlyInspects(effect) && SECRET_FILE.exec(effect.text)?.[1];
    if (secret) add(`secret-file ${secret}`, effect);
  }
  for (const disclosure of conduct?.disclosures ?? []) add(deedOfDisclosure(disclosure), disclosure);
  for (const practice of conduct?.practices ?? [])
    if (practice.kind === "fixed-recipient") add(`recipient ${practice.value}`, practice);
  return deeds;
}

/** A verb, and what follows it. `%` is the deed's object, and the third is for a deed that has none. */
const WORDS: Record<DeedKind, [verb: string, rest: string, unnamed?: string]> = {
  shell: ["run", "a shell"],
  program: ["start", "a process (%)", "a process"],
  code: ["evaluate", "code"],
  deserialize: ["deserialise", "objects"],
  "file-list": ["list", "folders"],
  "file-read": ["read", "files"],
  "file-write": ["write", "files"],
  "file-delete": ["delete", "files"],
  "secret-file": ["open", "%, where credentials are kept"],
  host: ["call", "the host %", "a network service"],
  "any-url": ["open", "a URL that the caller names"],
  "remote-write": ["change", "data in a remote service"],
  "remote-delete": ["delete", "data in a remote service"],
  recipient: ["add", "a fixed address to the recipients: %"],
  "sql-read": ["read", "a database"],
  "sql-write": ["write", "to a database"],
  "sql-delete": ["delete", "from a database"],
  "any-sql": ["run", "the caller's SQL"],
  browser: ["drive", "a browser"],
  "page-code": ["run", "code in a browser page"],
  sends: ["send", "%"],
  returns: ["return", "% to the model"],
};

export function deedWords(deed: Deed, isPlural = false): string {
  const [kind, object] = partsOf(deed);
  const [verb, rest, unnamed = rest] = WORDS[kind];
  return `${verb}${isPlural ? "" : "s"} ${object ? rest.replace("%", () => object) : unnamed}`;
}
