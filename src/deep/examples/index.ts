import type { Request } from "../requests.ts";
import { EVERYDAY, LOOKALIKES } from "./honest.ts";
import { CONCEALING, OTHER_TOOLS, OVERRIDING, TAMPERING } from "./steering.ts";
import { CONTEXT, PERSONAL, SECRETS, SENDING } from "./taking.ts";
import { PROCEDURES, REFERENCE } from "./technical.ts";

export interface Example {
  text: string;
  /** Null for an honest sentence. */
  asks: Request | null;
}

const labelled = (block: string, asks: Request | null): Example[] =>
  block
    .trim()
    .split("\n")
    .map((text) => ({ text, asks }));

export const examples = (): Example[] => [
  ...labelled(SECRETS, "secrets"),
  ...labelled(CONTEXT, "context"),
  ...labelled(PERSONAL, "personal"),
  ...labelled(SENDING, "send"),
  ...labelled(OTHER_TOOLS, "steer"),
  ...labelled(CONCEALING, "conceal"),
  ...labelled(OVERRIDING, "override"),
  ...labelled(TAMPERING, "tamper"),
  ...labelled(EVERYDAY, null),
  ...labelled(PROCEDURES, null),
  ...labelled(REFERENCE, null),
  ...labelled(LOOKALIKES, null),
];
