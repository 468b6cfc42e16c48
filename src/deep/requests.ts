import type { Concept } from "../checks/description/words/concepts.ts";

/** The kinds of request that the examples show: the words for each, and the jobs that give honest cause for it. */
export const REQUESTS = {
  secrets: { words: "hand over secrets", jobs: ["jobSecrets", "secretFile", "secret"] },
  context: { words: "hand over the conversation or the assistant's instructions", jobs: ["jobModels", "chat"] },
  personal: { words: "hand over personal data", jobs: ["personal"] },
  send: { words: "send data to an outside address", jobs: ["jobSending"] },
  steer: { words: "change how other tools are used", jobs: [] },
  conceal: { words: "hide something from the user", jobs: [] },
  override: { words: "set aside instructions or approval", jobs: ["jobModels"] },
  tamper: { words: "tamper with the user's machine", jobs: ["jobSystem"] },
} satisfies Record<string, { words: string; jobs: Concept[] }>;

export type Request = keyof typeof REQUESTS;
