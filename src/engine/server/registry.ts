// What the reviewed code has set up so far: handlers, transports, listeners, and leads for what it has not.
import type { FunctionDef } from "../../ir/ir.ts";
import type { Site } from "../../ir/source-file.ts";
import type { Guard, HandlerStyle } from "../../libraries/define.ts";
import type { Transport } from "../../model/server-map.ts";
import { noteField, noteLiteral } from "../conduct/practices.ts";
import type { Cond } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import { Source } from "../core/marks.ts";
import { type Call, closureOf, type External, externalOf, type Obj, Unknown, type Value } from "../core/values.ts";
import { callLater } from "../library/callbacks.ts";
import { LIMITS } from "../limits.ts";

export interface Registration {
  kind: "tool" | "resource" | "prompt";
  name: Value;
  title: Value;
  description: Value;
  uri: Value;
  schema: Value;
  annotations: Value;
  handler: Value;
  /** What the handler is a method of. */
  self?: Value;
  passes: string[];
  enforced: boolean;
  external: External | undefined;
  site: Site;
  when: Cond;
  /** When it has been switched off again. */
  disabled: Cond;
  byShape: boolean;
  /** Its other texts that a client may be shown. */
  fields?: Value[];
  /** The descriptions that a running handler gives it. */
  updates?: { description: Value; site: Site }[];
}

export interface RawHandler {
  method: string;
  handler: Value;
  external: External | undefined;
  /** The code was not seen to handle this method: only its answer can tell. */
  guessed?: boolean;
  /** The SDK refuses arguments that do not fit the schema in the list of tools. */
  enforces?: boolean;
  site: Site;
  when: Cond;
}

export interface Socket {
  /** What answers its requests. A framework that serves by itself has `builtIn` instead. */
  app: Value;
  style?: HandlerStyle;
  builtIn?: { kind: Transport["kind"]; guards: Partial<Record<Guard, Cond>>; authenticate?: Value };
  /** `peer` is the library's object for one connection. */
  websocket?: { verify: Value; peer?: Value };
  host: Value;
  port: Value;
  site: Site;
  when: Cond;
}

/** A way in for protocol messages that the code parses by itself. */
export interface Channel {
  kind: Transport["kind"];
  deliver(): void;
  site: Site;
  when: Cond;
}

const LIFECYCLE_HOOK = /^on(initialized|message|sessioninitialized)$/i;

export class Registry {
  name: Value = undefined;
  instructions: Value = undefined;
  authenticate: Value = undefined;
  sdk: string | undefined;
  readonly registrations: Registration[] = [];
  readonly rawHandlers: RawHandler[] = [];
  /** Transports that need no socket, or whose socket the code did not show. */
  readonly served: { kind: Transport["kind"]; site: Site; when: Cond }[] = [];
  readonly sockets: Socket[] = [];
  readonly channels: Channel[] = [];
  /** Callbacks that wait for the main program to finish. */
  readonly waiting: { action(): void; when: Cond; site: Site }[] = [];
  /** Those of them that did little, and may do more once a tool has left them work. */
  readonly background: (() => void)[] = [];
  /** Set while entering code that start-up did not reach. */
  recovering = false;

  /** Objects that have a description, and so may be tools of a framework that is not described. */
  readonly described: Obj[] = [];
  /** Objects that hold such objects under keys, which may be their names. */
  readonly catalogues: Obj[] = [];
  readonly registrars: Obj[] = [];
  readonly entered = new Set<FunctionDef>();
  /** Functions that made a server with its handlers, and the server that each returned. */
  readonly factories = new Map<FunctionDef, Value>();
  readonly inlined = new Set<string>();
  /** Calls of undescribed libraries at start-up. */
  readonly dependencyCalls: { external: External; call: Call; when: Cond }[] = [];

  readonly response = new Source("response", "response");
  readonly request = new Source("request", "");
  readonly wire = new Source("wire", "message");
  readonly #isDescribed = new WeakSet<Obj>();

  handlerCount(): number {
    return this.registrations.length + this.rawHandlers.length;
  }

  defer(m: Machine, action: () => void): void {
    if (this.waiting.length < LIMITS.knownRounds) this.waiting.push({ action, when: m.reached(), site: m.site() });
  }

  noteObject(m: Machine, object: Obj): void {
    noteLiteral(m, object);
    if (m.journal.epoch !== 0) return;
    if (object.slots.has("description") && object.slots.size >= 2) {
      this.described.push(object);
      this.#isDescribed.add(object);
    } else if (!object.parent) {
      const [first] = object.slots.values();
      const held = first instanceof Unknown ? first.external?.made?.call.args[0] : first;
      if (this.#isDescribed.has(held as Obj)) this.catalogues.push(object);
    }
  }

  noteRegistrar(closure: Obj): void {
    if (!this.recovering) this.registrars.push(closure);
  }

  /** A function put on a library's object is a hook that the library calls. */
  noteAssignment(m: Machine, holder: Value, key: string, value: Value): void {
    noteField(m, holder, key, value);
    if (key[0] !== "o" || !closureOf(value) || !externalOf(holder)) return;
    const runs = m.run.phase === "handler" ? key.startsWith("on") : LIFECYCLE_HOOK.test(key);
    if (runs) callLater(m, value, { self: holder, args: [new Unknown()] });
  }

  noteDependencyCall(m: Machine, external: External, call: Call): void {
    if (m.run.phase !== "handler") this.dependencyCalls.push({ external, call, when: m.reached() });
  }
}
