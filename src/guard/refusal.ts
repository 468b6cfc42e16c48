export type Rule =
  | "new"
  | "changed"
  | "not-offered"
  | "not-allowed"
  | "schema"
  | "path"
  | "url"
  | "rate"
  | "budget"
  | "repeat"
  | "timeout"
  | "output"
  | "malformed"
  | "sandbox"
  | "log"
  | "stopped";

export interface Refusal {
  rule: Rule;
  /** The model reads this, so it never quotes text of the server's that was not approved. */
  reason: string;
}

export interface Approving {
  /** The command that locks the server anew. */
  lock: string;
  /** The policy's file. */
  policy: string;
}

const INVALID_PARAMS = -32602;
/** Outside the range that JSON-RPC and MCP keep for themselves. */
const REFUSED = -31000;

const relock = ({ lock }: Approving) => `To approve it, the user can review the change and run: ${lock}`;
const edit = (what: string) => (it: Approving) =>
  `To allow it, the user can ${what} in ${it.policy}, and restart the server.`;

const RULES: Record<Rule, { code: number; way?: (approving: Approving) => string }> = {
  new: { code: INVALID_PARAMS, way: relock },
  changed: { code: INVALID_PARAMS, way: relock },
  "not-offered": { code: INVALID_PARAMS },
  "not-allowed": { code: INVALID_PARAMS, way: edit('change "tools" or "needs"') },
  schema: { code: INVALID_PARAMS, way: () => "Correct the arguments, and call it again." },
  path: { code: INVALID_PARAMS, way: edit('add the folder to "folders"') },
  url: { code: INVALID_PARAMS, way: edit('add the host to "hosts"') },
  rate: { code: REFUSED, way: edit('raise "callsPerMinute"') },
  budget: { code: REFUSED, way: edit('raise "callsPerSession"') },
  repeat: { code: REFUSED, way: edit('change "repeatSeconds"') },
  timeout: { code: REFUSED, way: edit('raise "timeoutSeconds"') },
  output: { code: REFUSED, way: edit('raise "outputBytes"') },
  malformed: { code: -32600 },
  sandbox: { code: REFUSED },
  log: { code: REFUSED },
  stopped: { code: REFUSED },
};

export const wayOf = ({ rule }: Refusal, approving: Approving): string => RULES[rule].way?.(approving) ?? "";

/** As a JSON-RPC error. */
export function errorOf(refusal: Refusal, approving: Approving) {
  const { rule, reason } = refusal;
  const message = `Refused by mcpassay guard (rule: ${rule}): ${reason.replace(/\.$/, "")}. ${wayOf(refusal, approving)}`;
  return { code: RULES[rule].code, message: message.trim(), data: { refusedBy: "mcpassay", rule } };
}
