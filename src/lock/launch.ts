// A launch as the lock keeps it, with no secret, and back.
import { maskSecrets, namesCredential } from "../checks/secrets.ts";
import { spaced } from "../checks/wording.ts";
import { isDistinctive } from "../clients/secrets.ts";
import type { LockedLaunch } from "../model/lock.ts";
import type { Launch } from "../model/package.ts";
import { looksGenerated } from "../scan/secrets/randomness.ts";
import { shownTarget } from "../util/messages.ts";
import { byText, sortedSet } from "./canonical.ts";

const MASK = "[masked]";
const SWITCH = /^(true|false|yes|no|on|off|\d{1,5})$/i;
const NAMES_SETTING =
  /\b(mode|level|format|region|transport|tools?|toolsets?|features|groups|dirs?|directory|directories|folders?|roots?|paths?|file|host|url|endpoint|env|locale|timezone)$/;

const hasGeneratedPart = (text: string) => text.split(/[^\w+-]+/).some((it) => it.length >= 16 && looksGenerated(it));

function maskedValue(name: string, value: string): string {
  if (/^[a-z][\w+.-]*:\/\//i.test(value))
    return hasGeneratedPart(shownTarget(value)) ? MASK : maskSecrets(shownTarget(value));
  const isSecret = namesCredential(name) || /^-+(key|auth|header|[pH])$/.test(name);
  return (isSecret && !SWITCH.test(value)) || (!/^[./~]/.test(value) && hasGeneratedPart(value))
    ? MASK
    : maskSecrets(value);
}

export function lockedLaunch({ args, env, withheld = [] }: Launch): LockedLaunch {
  const isPlain = ([name, value]: [string, string]) =>
    !namesCredential(name) &&
    !/secret|pass|pin\b|key|token/.test(spaced(name)) &&
    (SWITCH.test(value) || (NAMES_SETTING.test(spaced(name)) && maskedValue(name, value) === value));
  const masked = args.map((word, index) => {
    const [, flag, value = ""] = /^(-{0,2}[\w-]+)=(.*)$/s.exec(word) ?? [];
    if (flag) return `${flag}=${maskedValue(flag, value)}`;
    const before = args[index - 1] ?? "";
    return /^--?[\w-]{1,40}$/.test(word) ? word : maskedValue(/^--?[\w-]+$/.test(before) ? before : "", word);
  });
  const settings = Object.entries(env).flatMap((it): [string, string][] => {
    // Of any other address, only where it leads is kept.
    const origin = /^[a-z][\w+.-]*:\/\/[\w.-]+(:\d+)?(?=\/|$)/i.exec(shownTarget(it[1]))?.[0];
    return isPlain(it) ? [it] : origin && !hasGeneratedPart(origin) ? [[it[0], origin]] : [];
  });
  return {
    args: masked,
    variables: sortedSet([...Object.keys(env), ...withheld]),
    settings: Object.fromEntries(settings.sort(([a], [b]) => byText(a, b))),
  };
}

/** The values that the lock leaves out, so that no other part of it holds them. A password such as `postgres` is also a word. */
export function secretsOf(launch: Launch): string[] {
  const { args } = lockedLaunch(launch);
  const values = [
    ...Object.entries(launch.env).flatMap(([name, value]) => (maskedValue(name, value) === value ? [] : value)),
    ...launch.args.filter((word, index) => word !== args[index]).map((word) => word.replace(/^-{0,2}[\w-]+=/, "")),
  ];
  return values
    .flatMap((it) => (it.includes("://") ? (/:\/\/[^/:@]*:([^/]+)@/.exec(it)?.[1] ?? []) : it))
    .filter(isDistinctive);
}

type Given = { env?: Record<string, string> | undefined; args?: string[] | undefined };

/** The locked launch, with what the user gives now laid over it. */
export function launchAgain({ args, variables, settings = {} }: LockedLaunch, given: Given): Required<Launch> {
  const env = { ...settings, ...given.env };
  return {
    env,
    args: given.args?.length ? given.args : args,
    withheld: variables.filter((name) => !Object.hasOwn(env, name)),
  };
}

/** Those of its arguments and variables, which may name a folder or a host. */
export function valuesOf({ args, env }: Launch): string[] {
  const own = Object.entries(env).filter(([name]) => !/^(\w*PYTHON\w*|NODE_\w+|PATH|HOME)$/.test(name));
  return [...args.map((it) => it.replace(/^--?[\w-]+=/, "")), ...own.map(([, value]) => value)];
}
