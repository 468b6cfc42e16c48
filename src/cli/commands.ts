import type { Context } from "./context.ts";

interface CommandEntry {
  summary: string;
  /** `run` returns the exit code, and throws `CommandError` for bad usage. */
  load(): Promise<{ run(argv: string[], context: Context): Promise<number> }>;
}

/** Each is one file in commands/, loaded only when it is named. */
export const COMMANDS = {
  review: { summary: "review servers (the default)", load: () => import("./commands/review.ts") },
  explain: { summary: "explain a rule, or list them all", load: () => import("./commands/explain.ts") },
  lock: { summary: "record what you approve, and write a policy", load: () => import("./commands/lock.ts") },
  verify: { summary: "check that nothing has changed since the lock", load: () => import("./commands/verify.ts") },
  diff: { summary: "show what an update can now do", load: () => import("./commands/diff.ts") },
  guard: { summary: "hold a running server to its lock and policy", load: () => import("./commands/guard.ts") },
  log: { summary: "print and check the guard's audit log", load: () => import("./commands/log.ts") },
  protect: { summary: "put the guard into your clients' configs", load: () => import("./commands/protect.ts") },
  kill: { summary: "stop a guarded server, and list what to revoke", load: () => import("./commands/kill.ts") },
  merge: { summary: "join the reports of a fleet's shards", load: () => import("./commands/merge.ts") },
  serve: { summary: "let an assistant ask for reviews, over MCP", load: () => import("./commands/serve.ts") },
} satisfies Record<string, CommandEntry>;

export function isCommand(word: string | undefined): word is keyof typeof COMMANDS {
  return word !== undefined && Object.hasOwn(COMMANDS, word);
}
