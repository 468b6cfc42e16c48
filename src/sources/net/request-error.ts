import { TargetError } from "../../model/errors.ts";
import { shown } from "../../util/messages.ts";

/** What to tell the user of one kind of registry. */
export interface Advice {
  /** "registry", "index", "module proxy". */
  noun: string;
  missing: string;
  refused: string;
  untrusted: string;
  /** Whose settings lead there. */
  tool: string;
}

/** Built from a code and the host alone: a library's message may quote an address with its password. */
export class RequestError extends TargetError {
  readonly isMissing: boolean;

  /** `code` is the system's, or `E` and a status. `retryAfterMs` is how long the server asks to be left alone. */
  constructor(
    readonly code: string,
    url: URL,
    label: string,
    advice: Advice,
    readonly retryAfterMs = 0,
  ) {
    const isMissing = code === "E404" || code === "E410";
    const place = `The ${advice.noun} at ${shown(url.host || url.pathname)}`;
    super(
      isMissing ? `${place} does not have ${label}. ${advice.missing}` : `${place} ${explain(code, label, advice)}`,
    );
    this.isMissing = isMissing;
  }
}

export const isMissing = (error: unknown) => error instanceof RequestError && error.isMissing;

function explain(code: string, label: string, advice: Advice): string {
  if (/^(E401|E403|EOTP|EAUTH)/.test(code)) return `refused access to ${label}. ${advice.refused}`;
  if (/^E\d{3}$/.test(code)) return `answered ${code.slice(1)} for ${label}. Try again later.`;
  if (/CERT|SSL|TLS|SIGNATURE/.test(code)) return `could not be trusted (${code}). ${advice.untrusted}`;
  const problem = /TIME/.test(code) ? "did not answer in time" : `could not be reached or broke off (${shown(code)})`;
  return `${problem}, so ${label} was not fetched. Check your network and ${advice.tool} settings, or use --offline.`;
}
