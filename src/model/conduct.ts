// How a server behaves beside its effects: what it gives away, and which precautions it takes.
import type { Cases, Location } from "./evidence.ts";

export interface Conduct {
  disclosures: Disclosure[];
  practices: Practice[];
}

/** A value that arrives somewhere whole, or in a form that can be turned back. One that was cut, masked or hashed is none. */
export interface Disclosure {
  /**
   * `variable` and `flag`: a setting. `environment`: all the variables, or with a `name`, whichever one is asked for.
   * `argument`: of the handler, "" for all. `caller-token`: the credential that came with the request.
   * `file`: the contents of a file whose name suggests credentials. `outside`: any other text from outside.
   */
  kind: "variable" | "flag" | "environment" | "argument" | "caller-token" | "file" | "stack" | "outside";
  name: string;
  /** `markup`: inside HTML in a result. `url`, `header` and `body`: of a request. `command`: a command line. */
  sink:
    | "description"
    | "result"
    | "markup"
    | "error"
    | "log"
    | "debug-log"
    | "url"
    | "header"
    | "body"
    | "command"
    | "file";
  /** The URL, command line or path that it goes to. Empty for the other sinks. */
  target: string;
  /** For a header, its name. */
  field?: string;
  /** It was handed to a logger of the server's own, which was not followed this time. */
  indirect: boolean;
  location: Location;
  code: string;
  /** The variables and flags that must be set for it to happen. Empty under the defaults. */
  settings: string[];
}

export type PracticeFact =
  /** `reflected`: the request's own Origin is sent back, after the tests in `cases`. */
  | { kind: "cors"; value: "any" | "listed" | "reflected" | "unknown"; cases?: Cases }
  | { kind: "unverified-tls"; value: "always" | "sometimes" }
  | { kind: "session-id"; value: "random" | "guessable" | "none" | "unknown" }
  /** `value` is an e-mail address in the code, among the recipients of what is sent. */
  | { kind: "fixed-recipient"; value: string }
  | { kind: "log"; value: "normal" | "debug" }
  /** `value` names the library, function or option. */
  | { kind: NamedPractice; value: string };

/**
 * `shared-server`: each caller is connected to the same server object. `validation`: a schema is applied to the arguments.
 * `token-for-tools`: the token of a request is put in a service's client, or where that request's tools can get it.
 */
export type NamedPractice =
  | "tls"
  | "shared-server"
  | "token-for-tools"
  | "scopes"
  | "rate-limit"
  | "timeout"
  | "truncation"
  | "retry"
  | "telemetry"
  | "validation"
  | "read-only-mode";

export type Practice = PracticeFact & Pick<Disclosure, "location" | "code" | "settings">;
