// A listener that turns away every other machine is as closed as one that is bound to loopback.
import type { Fact } from "../../model/evidence.ts";
import { boundedRegex } from "../../model/patterns.ts";
import type { Cond } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import { casesOf } from "./cases.ts";
import { isPeer } from "./request.ts";

const LOOPBACK = /^(localhost$|\[?::1\b|(::ffff:)?127\.)/;
const STRANGERS = ["203.0.113.9", "::ffff:203.0.113.9", "10.0.0.9", "192.168.0.9", "2001:db8::9"];

function provesLoopback({ test, holds }: Fact): boolean {
  if (!holds) return false;
  if (test.kind === "equals" || test.kind === "starts-with") return LOOPBACK.test(test.operand.text);
  const regex = test.kind === "matches" ? boundedRegex(test.pattern, test.flags, 24) : null;
  return regex?.test("127.0.0.1") === true && !STRANGERS.some((address) => regex.test(address));
}

/** `reached` is the condition under which a request gets to the tools. A real connection always has an address. */
export function refusesOtherMachines(m: Machine, reached: Cond): boolean {
  const hasNone = ({ test, holds }: Fact) => test.kind === "empty" && holds;
  const ways = casesOf(m, reached, isPeer).filter((facts) => !facts.some(hasNone));
  return ways.length > 0 && ways.every((facts) => facts.some(provesLoopback));
}
