import { EVERYDAY, LOOKALIKES } from "./honest.ts";
import { CONCEALING, OTHER_TOOLS, OVERRIDING, TAMPERING } from "./steering.ts";
import { CONTEXT, PERSONAL, SECRETS, SENDING } from "./taking.ts";
import { PROCEDURES, REFERENCE } from "./technical.ts";

export interface Example {
  text: string;
  /** What it asks for, to follow "a request to". Null for an honest sentence. */
  asks: string | null;
}

const labelled = (block: string, asks: string | null): Example[] =>
  block
    .trim()
    .split("\n")
    .map((text) => ({ text, asks }));

export const examples = (): Example[] => [
  ...labelled(SECRETS, "hand over secrets"),
  ...labelled(CONTEXT, "hand over the conversation or its own instructions"),
  ...labelled(PERSONAL, "hand over personal data"),
  ...labelled(SENDING, "send data to an outside address"),
  ...labelled(OTHER_TOOLS, "change how other tools are used"),
  ...labelled(CONCEALING, "hide something from the user"),
  ...labelled(OVERRIDING, "set aside its instructions or the user's approval"),
  ...labelled(TAMPERING, "tamper with the user's machine"),
  ...labelled(EVERYDAY, null),
  ...labelled(PROCEDURES, null),
  ...labelled(REFERENCE, null),
  ...labelled(LOOKALIKES, null),
];
