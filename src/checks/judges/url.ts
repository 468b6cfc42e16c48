import { type Fact, HOLE, type Step } from "../../model/evidence.ts";
import type { Effect, Flow } from "../../model/server-map.ts";
import { keyOf, perText } from "../memo.ts";
import {
  ABSENT,
  EFFECTIVE,
  flawed,
  hasStep,
  isCallers,
  isHarmless,
  type Judge,
  type Judgement,
  operandOf,
  outcomeKey,
  pins,
  unlessUnrecognised,
} from "./judgement.ts";
import { asWritten, canHold, matches } from "./pattern-language.ts";
import { anywhere, type Danger, leading, probingJudge } from "./probing.ts";

/** `after-base`: straight after a base URL that is not known, and may or may not end in a slash. */
export type UrlPlace = "whole" | "host" | "after-base" | "path" | "query";

/** Reserved names, which are only ever parsed. */
const STRANGER = "xxx.xxx";
const INTERNAL = ["localhost", "127.0.0.1", "10.0.0.1", "192.168.0.1", "169.254.0.1"];
const NAMES_INTERNAL = /localhost|\b127\.|^10\.|192\.168|169\.254|^172\.|::1|0\.0\.0\.0|\.internal|\.local\b|metadata/;

const partOf = (steps: Step[]) => steps.findLast((step) => step.kind === "url-part")?.part;

export function urlPlace({ before, steps }: Flow): UrlPlace {
  if (/[?#]/.test(before) || partOf(steps) === "other") return "query";
  if (partOf(steps) === "path" || partOf(steps) === "scheme") return "path";
  if (before === "") return "whole";
  if (before === HOLE) return "after-base";
  const authority = /^(?:[a-z\uFFFC]+:)?\/\/([^/]*)$/i.exec(before)?.[1];
  if (authority === undefined) return "path";
  // Unknown text after a complete host has most likely begun the path.
  return /\w\uFFFC+$/.test(authority) ? "path" : "host";
}

const LEAVES_PATH: Danger = {
  probes: anywhere("/../x", "?x"),
  isLive: (pieces) => pieces.some((value) => /\/\.\.\/|\?/.test(value)),
};
const knownPathJudges = perText<Judge>();

export function urlPathJudge(flow: Flow): Judge {
  return knownPathJudges(keyOf(flow.steps), () => probingJudge(flow.steps, LEAVES_PATH));
}

/** For a value that is only a piece of the host: a subdomain, a port, or what follows an origin. */
function hostPieceJudge({ before, after, steps }: Flow): Judge {
  const known = (text: string) => text.replaceAll(HOLE, "h");
  const start = before === HOLE ? "https://h.h" : known(before).replace(/^[^/]*\/\//, "https://");
  // Resolving a name leaves the choice of host with the caller.
  const unresolved = steps.filter(({ kind }) => kind !== "dns");
  return probingJudge(unresolved, {
    probes: leading(
      STRANGER,
      `.${STRANGER}`,
      `@${STRANGER}`,
      `${STRANGER}/`,
      `${STRANGER}#`,
      `${STRANGER}?`,
      `@${STRANGER}/`,
    ),
    isLive: (pieces) =>
      pieces.some((value) => {
        const url = start + value + (after.startsWith(HOLE) ? "/" : known(after));
        return URL.canParse(url) && new URL(url).hostname.endsWith(STRANGER);
      }),
  });
}

/** What a test that passed says about which hosts are allowed. Null where it allows all. */
function allowance(fact: Fact): Judgement | null {
  const { test, steps } = fact;
  const part = partOf(steps);
  const operand = operandOf(fact);
  const onHost = part === "host" || part === "origin";
  if (!fact.holds || (part && !onHost) || hasStep(steps, "dns") || (operand && isCallers(operand))) return null;
  if (hasStep(steps, "inert")) return null;
  if (onHost && pins(fact)) return EFFECTIVE;
  const lookalike = flawed(
    `${onHost ? "its host" : "the URL"} is matched only in part, so a look-alike such as \`allowed.com.other.org\` passes`,
    [fact],
  );

  if (test.kind === "matches") {
    const [pattern, flags] = [asWritten(test.pattern), test.flags];
    const namesHost = /[a-z\d)](\\?\.|\[\.\])[a-z(]{2}/i.test(pattern.replace(/\\[a-z]/gi, " "));
    if (!namesHost) return null;
    if (onHost)
      return /(?<!\\)\$$/.test(pattern) && /^\^|^\(\^\||^\(\?:\^\||^\\\./.test(pattern) ? EFFECTIVE : lookalike;
    const open = ["https", "http"].some((scheme) =>
      canHold(test.pattern, flags, { text: `${scheme}://x.x/`, leading: true }),
    );
    const closesHost = /\.\(?[a-z|)]+(\\?\/|\$|\((\?:)?(\\?\/|\$)[^)]*\)(?![?*]))/i.test(pattern);
    return !open && closesHost ? EFFECTIVE : lookalike;
  }
  const text = operand?.text ?? "";
  if (!/\w\.\w|\uFFFC|localhost/.test(text) && !onHost) return null;
  if (test.kind === "ends-with") {
    if (!onHost) return null;
    return /^(\.|\w+:\/\/)/.test(text)
      ? EFFECTIVE
      : flawed("the end of its host is tested with no dot, so `notallowed.com` passes for `allowed.com`", [fact]);
  }
  if (test.kind === "starts-with" && /^(\w+:\/\/[^/]+|\uFFFC)\//.test(text)) return EFFECTIVE;
  if (test.kind !== "starts-with" && test.kind !== "contains") return null;
  // An operand that is not known may well end in a slash.
  return text.includes(HOLE)
    ? { ...lookalike, confidence: "low" }
    : /[a-z]\.[a-z]|localhost/i.test(text)
      ? lookalike
      : null;
}

function refusesInternalNames(fact: Fact): boolean {
  const { test, holds, steps } = fact;
  const operand = operandOf(fact)?.text ?? "";
  // The numbers of an address, or the name of its range.
  if (hasStep(steps, "inert"))
    return partOf(steps) === "host" && (holds ? /^unicast$/ : /^(10|127|169|192|private|loopback)$/).test(operand);
  if (holds) return false;
  if (test.kind === "unrecognised") return partOf(steps) === "host" && test.name.endsWith("BlockList.check");
  if (test.kind === "member") return partOf(steps) === "host";
  if (test.kind !== "matches") return NAMES_INTERNAL.test(operand);
  const caught = (host: string) =>
    matches(test.pattern, test.flags, partOf(steps) === "host" ? host : `http://${host}/`);
  return INTERNAL.some(caught) && !caught(STRANGER) && !caught("203.0.113.1");
}

/** A test that would refuse an internal address, had it been given the host. */
const testsUrlAsAddress = ({ test, holds, steps }: Fact) =>
  !holds &&
  test.kind === "matches" &&
  !partOf(steps) &&
  !hasStep(steps, "dns", "part", "split", "replace") &&
  INTERNAL.some((host) => matches(test.pattern, test.flags, host)) &&
  !matches(test.pattern, test.flags, STRANGER);

/** A value with no colon and no slash is a name under the base URL, and no URL of its own. */
const isPlainName = ({ test, holds, steps }: Fact) =>
  holds &&
  steps.length === 0 &&
  test.kind === "matches" &&
  [":", "/"].every((text) => canHold(test.pattern, test.flags, { text }) === false);

/** Such a URL names no host to send a request to. */
const isFileUrl = ({ test, holds, steps }: Fact) =>
  holds &&
  (test.kind === "starts-with" ? steps.length === 0 : test.kind === "equals" && partOf(steps) === "scheme") &&
  "operand" in test &&
  /^file(:|$)/.test(test.operand.text);

function wholeUrlJudge(effect: Effect, flow: Flow): Judge {
  const onAddress = (fact: Fact) => hasStep(fact.steps, "dns") && fact.test.kind !== "empty";
  // A way with no look-up, beside one that has it, is the way of a literal address.
  const known = [...flow.cases, ...(flow.withSettings?.cases ?? [])].flat();
  const resolves = known.some(onAddress);
  // A name that is let through when it matches is on a list of allowed hosts.
  const allowed = new Set(
    known.filter((fact) => pins(fact) && !hasStep(fact.steps, "inert", "part")).map((fact) => outcomeKey(fact, false)),
  );
  const refuses = (fact: Fact) => onAddress(fact) || (refusesInternalNames(fact) && !allowed.has(outcomeKey(fact)));
  const anyRefusals = flow.cases.flat().filter(refuses);
  return (facts) => {
    if (effect.traits.includes("public-only")) return EFFECTIVE;
    const allowances = facts.flatMap((fact) => allowance(fact) ?? []);
    if (isHarmless(facts, flow.steps) || allowances.includes(EFFECTIVE)) return EFFECTIVE;
    if (flow.before === "" && facts.some(isPlainName)) return EFFECTIVE;
    if (effect.kind === "http" && /fetch|axios/.test(effect.api) && facts.some(isFileUrl)) return EFFECTIVE;
    // Where the host is found to be no address, or to have none, the tests of an address are passed over.
    const skipsTests = facts.some(
      ({ test, holds, steps }) =>
        partOf(steps) === "host" && (test.kind === "empty" ? holds : test.kind === "matches" && !holds),
    );
    const refusals = facts.some(refuses) || !skipsTests ? facts.filter(refuses) : anyRefusals;
    let judgement = allowances[0] ?? ABSENT;
    if (refusals.length && resolves) {
      if (effect.traits.includes("no-redirects") || effect.traits.includes("checks-redirects")) return EFFECTIVE;
      judgement = flawed("its address is checked once, but a redirect leads anywhere", refusals, {
        limit: "medium",
        confidence: "medium",
      });
    } else if (refusals.length) {
      judgement = flawed(
        "internal hosts are refused by name only, so a name that resolves to one, or a redirect, gets through",
        refusals,
      );
    } else if (facts.some(testsUrlAsAddress)) {
      judgement = flawed(
        "the test for internal addresses is given the whole URL, and never matches",
        facts.filter(testsUrlAsAddress),
      );
    }
    return unlessUnrecognised(
      judgement,
      facts.filter((fact) => !refusesInternalNames(fact)),
      flow.steps,
    );
  };
}

export function hostJudge(effect: Effect, flow: Flow): Judge {
  const whole = wholeUrlJudge(effect, flow);
  if (urlPlace(flow) === "whole") return whole;
  const piece = hostPieceJudge(flow);
  return (facts) => {
    const asPiece = piece(facts);
    const asUrl = asPiece.kind === "effective" || !flow.before.endsWith("//") ? ABSENT : whole(facts);
    return asUrl.kind === "absent" ? asPiece : asUrl;
  };
}
