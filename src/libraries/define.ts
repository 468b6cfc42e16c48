// The form in which libraries are described. A description is data: the engine gives it its meaning.
import type { Step } from "../model/evidence.ts";
import type { EffectKind, Json, Transport } from "../model/server-map.ts";

/** Where in a call to find a value. */
export type Selector =
  | { from: "argument"; index: number; path: string[]; type?: ArgumentType; name?: string }
  | { from: "search"; type: ArgumentType; start: number; path: string[] }
  | { from: "rest"; start: number }
  | { from: "all" }
  | { from: "list"; selectors: Selector[] }
  | { from: "named"; name: string; path: string[] }
  | { from: "option"; path: string[] }
  | { from: "maker"; selector: Selector }
  | { from: "made"; value: Selector; selector: Selector }
  | { from: "receiver"; path?: string[] }
  | { from: "variable"; name: string }
  | { from: "first"; selectors: Selector[] }
  | { from: "literal"; value: Json };

/**
 * `text` is anything that is not an object, a list or a function; a URL object counts as text.
 * `options` is an object that is not a schema, and `paths` a list of texts.
 */
export type ArgumentType = "text" | "list" | "paths" | "function" | "schema" | "options" | "object";

/** An argument, or a field inside it. A negative index counts from the end. */
export const arg = (index: number, ...path: string[]): Selector => ({ from: "argument", index, path });
/** An argument that may be given by position or by keyword. */
export const param = (index: number, name: string, ...path: string[]): Selector => ({
  from: "argument",
  index,
  path,
  name,
});
/** An argument, only if it is of this type. */
export const argIf = (index: number, type: ArgumentType): Selector => ({ from: "argument", index, path: [], type });
/** The first argument of this type, from `start` on. */
export const find = (type: ArgumentType, start = 0, ...path: string[]): Selector => ({
  from: "search",
  type,
  start,
  path,
});
/** The arguments from `start` on, as a list. */
export const rest = (start: number): Selector => ({ from: "rest", start });
/** Every argument, by position or by keyword, as a list. */
export const everything: Selector = { from: "all" };
/** A list of these values. */
export const listOf = (...selectors: Selector[]): Selector => ({ from: "list", selectors });
/** A keyword argument, or a field inside it. */
export const named = (name: string, ...path: string[]): Selector => ({ from: "named", name, path });
/** A keyword argument, or a field of any argument that is an object. */
export const option = (...path: string[]): Selector => ({ from: "option", path });
/** Looks in the calls that made the receiver, nearest first: `axios.create({ baseURL })`. */
export const maker = (selector: Selector): Selector => ({ from: "maker", selector });
/** Looks in the call that made a value: the `lookup` of an agent among the options. */
export const madeWith = (value: Selector, selector: Selector): Selector => ({ from: "made", value, selector });
export const receiver: Selector = { from: "receiver" };
/** A field that the code has set on the receiver: `axios.defaults.baseURL`. */
export const onReceiver = (...path: string[]): Selector => ({ from: "receiver", path });
/** The first of these that is there. */
export const first = (...selectors: Selector[]): Selector => ({ from: "first", selectors });
export const literal = (value: Json): Selector => ({ from: "literal", value });

/** What a member of a library does. An empty one is inert: it is understood, and nothing comes of it. */
export interface Member extends EffectFields, ResultFields {
  /** Not a call: reading it gives this constant. */
  value?: Json;
  /** Not a call: it is the same as this other path of the library, or of `module`. "" is the module itself. */
  is?: string;
  module?: string;
  /** Carried out by code in the language's runtime. */
  native?: string;
  /** It refuses a bad value by throwing or by its result, as a token verifier does. */
  verifies?: Selector;
  /**
   * Its result is true where the value passes this test. `matches` gives the pattern that the test stands for,
   * and with `negated` the result is true where the value fails it.
   */
  tests?: { value: Selector; matches?: string; kind?: "exists" | "is-absolute" | "is-number"; negated?: true };
  /**
   * What becomes of functions among the arguments. By default each may be called later, with unknown values or as
   * `(error, result)`. `now`: the last is called at once, and its result is the call's. `never`: none runs on the host.
   * A list names the types that they are called with.
   */
  callbacks?: "now" | "never" | string[];
  /** Hands the request that is being served to this application or handler. */
  forwards?: Selector;
  mcp?: McpRole;
  web?: WebRole;
}

export interface EffectFields {
  effect?: EffectKind;
  action?: "read" | "write" | "delete";
  /** The command, path, URL, statement or code. */
  text?: Selector;
  /** Further texts, each an effect of its own: the two paths of a copy. */
  also?: { text: Selector; action?: EffectFields["action"]; effect?: EffectKind }[];
  /** What a relative URL is joined to. An absolute URL in `text` wins over it. */
  base?: Selector;
  /** Where this is `false`, even an absolute URL goes under the base. */
  absoluteIf?: Selector;
  /** For a request given in parts; `text` is then its path. */
  host?: Selector;
  program?: Selector;
  args?: Selector;
  /** Each item of a list in `program` is one word, whatever spaces it holds. */
  wholeWords?: true;
  /** The process goes through a shell where this is true. */
  shellIf?: Selector;
  directory?: Selector;
  /** The variables that a program is started with. */
  environment?: Selector;
  /** A body, file contents, standard input or bound values. */
  data?: Selector;
  method?: Selector;
  /** A trait holds always (`true`), or where the selected value is true, is missing, or equals a constant or one of a list. */
  traits?: Record<string, true | { if: Selector } | { unless: Selector } | { of: Selector; equals: Json }>;
  /** Hooks that the library calls with the host name before it connects, such as a DNS `lookup`. */
  lookup?: Selector;
}

export interface ResultFields {
  /**
   * The type of the result, whose members are described as `Type.member`. By convention an instance is `Name#`.
   * Without this or `carries`, an effect returns text from outside and any other call an unknown with no marks.
   */
  returns?: string;
  /** The result is this value, or is made from it by `step`. */
  carries?: Selector;
  step?: Step;
  /** The result is unknown, and keeps the marks of all the arguments. */
  mixes?: true;
  /** The result of this effect is an object of the library, whose members are described below `name()`. */
  chains?: true;
}

export type McpRole =
  | { role: "server"; name?: Selector; instructions?: Selector; authenticate?: Selector }
  | RegisterRole
  /** A handler for a whole protocol method. `method` is its name, or a schema that holds it. */
  | { role: "raw-handler"; method: Selector; handler: Selector }
  /** Makes a transport. Its Host and Origin checks are on where `protectedIf` is true and the list is given. */
  | { role: "transport"; kind: Transport["kind"]; protectedIf?: Selector; hosts?: Selector; origins?: Selector }
  | { role: "connect"; transport: Selector }
  /** Hands an HTTP request to the transport that is the receiver. */
  | { role: "handle" }
  /** Serves over stdio, first calling `factory` if there is one. */
  | { role: "serve-stdio"; factory?: Selector }
  /** Makes a request handler that serves what `factory` returns. */
  | { role: "http-handler"; factory: Selector }
  /** A framework's own start: stdio unless `transport` names one of `network`, in which case it listens by itself. */
  | {
      role: "start";
      transport: Selector;
      network: Record<string, Transport["kind"]>;
      host: Selector;
      port: Selector;
      factory?: Selector;
      authenticatedIf?: Selector;
      originsIf?: Selector;
    };

export interface RegisterRole {
  role: "register";
  kind: "tool" | "resource" | "prompt";
  /** Without a name, the handler's own is used. */
  name?: Selector;
  title?: Selector;
  description?: Selector;
  uri?: Selector;
  schema?: Selector;
  annotations?: Selector;
  /** Without a handler, the call returns a decorator that takes one. */
  handler?: Selector;
  /** The arguments are a list of definitions; the selectors apply to each. */
  each?: Selector;
  /** The schema is only published, not applied. */
  unenforced?: true;
  /**
   * The handler's parameters. `arguments`: one object, left out if there is no schema unless it is `arguments!`.
   * `named`: keyword arguments. `request`: the protocol request. Anything else is a type of the library.
   */
  passes: string[];
}

export type Guard = "credential" | "host" | "origin";

export type WebRole =
  /** Makes an application or a router. `guards` are built in, unless `unguardedIf` selects an address beyond loopback. */
  | {
      role: "app";
      handler?: Selector;
      style: HandlerStyle;
      guards?: Guard[];
      unguardedIf?: Selector;
      guardedIf?: Selector;
    }
  /** Adds handlers to the receiver. Without `exact`, the path is a prefix. A `hook` passes on unless it replies. */
  | { role: "route"; path?: Selector; handlers: Selector; method?: string; exact?: true; hook?: true; event?: Selector }
  /** Makes middleware that checks these parts of a request, or with none, one that lets every request through. */
  | { role: "middleware"; guards: Guard[] }
  /** Binds a socket for `app`, or for the receiver. */
  | {
      role: "listen";
      app?: Selector;
      host: Selector;
      port: Selector;
      style?: HandlerStyle;
      websocket?: true;
      verify?: Selector;
    };

/** How handlers are called: `(request, response, next)`, `(context, next)`, `(request)` or `(scope, receive, send)`. */
export type HandlerStyle = "node" | "context" | "fetch" | "asgi";

/** How to know a library's part once a bundler has copied it in and taken its name. */
export type Fingerprint = { as: string } & (
  | { classWith: string[] }
  | { objectWith: string[] }
  /** The smallest function, or with `module` the module wrapper, whose text holds all of these and not `without`. */
  | { functionWith: string[]; without?: string; maxLength: number; module?: true; onlyClass?: true }
);

export interface Library {
  /** The names that it is imported by. `name/*` covers its subpaths, `@scope/*` a scope, `prefix*` a family. */
  modules: string[];
  fingerprints: Fingerprint[];
  /**
   * Keys are access paths: `a|b` gives alternatives for one segment, `*` is any segment, `get_*` or `*Error` a family
   * of names, and `**` any number of segments. The more exact key wins.
   */
  members: Record<string, Member>;
}

export function defineLibrary(
  modules: string[],
  members: Library["members"],
  fingerprints: Fingerprint[] = [],
): Library {
  return { modules, members, fingerprints };
}
