import { type Fact, HOLE } from "../../model/evidence.ts";
import type { Effect, Flow } from "../../model/server-map.ts";
import { keyOf, perText } from "../memo.ts";
import { internalHostJudge, partOf, refusesInternalNames, STRANGER } from "./internal-hosts.ts";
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
  pins,
  unlessUnrecognised,
} from "./judgement.ts";
import { asWritten, canHold } from "./pattern-language.ts";
import { anywhere, type Danger, leading, probingJudge } from "./probing.ts";

/** `after-base`: straight after a base URL that is not known, and may or may not end in a slash. */
export type UrlPlace = "whole" | "host" | "after-base" | "path" | "query";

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
  const againstInternal = internalHostJudge(effect, flow);
  return (facts) => {
    const allowances = facts.flatMap((fact) => allowance(fact) ?? []);
    if (isHarmless(facts, flow.steps) || allowances.includes(EFFECTIVE)) return EFFECTIVE;
    if (flow.before === "" && facts.some(isPlainName)) return EFFECTIVE;
    if (effect.kind === "http" && /fetch|axios/.test(effect.api) && facts.some(isFileUrl)) return EFFECTIVE;
    const unread = facts.filter((fact) => !refusesInternalNames(fact));
    return unlessUnrecognised(againstInternal(facts) ?? allowances[0] ?? ABSENT, unread, flow.steps);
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
