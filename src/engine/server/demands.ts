// Starts a server twice: with as little as it demands, and with its settings unknown.
import { isSameSite } from "../../ir/source-file.ts";
import type { Launch } from "../../model/package.ts";
import { type Cond, NEVER } from "../core/conditions.ts";
import { anyOf } from "../core/merge.ts";
import type { Language } from "../language.ts";
import { LIMITS } from "../limits.ts";
import type { Socket } from "./registry.ts";
import { ARGUMENTS, isWord, Settings } from "./settings.ts";
import { enterExports, hasHandlers, serving, startUp, type World } from "./startup.ts";

const SERVING = 2;
const GUESSES = 3;
const TEXT_AROUND_REFUSAL = 700;
const PICKS_TRANSPORT = /(transport(_type|_mode)?|(server|mcp)[_-]mode|(^|[_-])(sse|http))$/i;
const isAboutNetwork = (name: string) => /transport|sse|http|port|host|serve|listen|remote|mode/i.test(name);
const NAMES_SERVICE = /^(?!.*(AUTH|MCP|PROXY))[A-Z\d_]+_(URL|USERNAME|EMAIL)$/;
const PICKS_ADDRESS = /^(--|MCP_)?(port|listen|addr(ess)?)$/i;
const MISSING_FILE = /not exist|not found|no such file/i;
const NETWORK_SUBCOMMAND = /^(?:(?:serve|start|run)[-_:]?)?(?:sse|http|streamable(?:[-_]?http)?)(?:[-_]server)?$/;
const SERVING_SUBCOMMAND = /^(mcp|stdio|serve|server|start|run)$/;

export interface Worlds {
  usual: World;
  configured: World;
  /** Set where `usual` never got to serving: the settings of `configured` that stand for the defaults. */
  baseline?: string[];
  /** Where a subcommand starts the server: the others that seem to start it too. */
  otherSubcommands: string[];
}

/**
 * Starts the server once more for each listener that a setting turns on, with that setting alone. What is then off by
 * default is certainly off, which a start-up with everything unknown cannot always tell.
 */
export function startNetworked(language: Language, entry: string, worlds: Worlds): World[] {
  const { usual, configured, otherSubcommands } = worlds;
  const { launch, supplied, asked } = usual.m.settings;
  const isKnown = ({ site }: Socket) => [...usual.requests.keys()].some((other) => isSameSite(other.site, site));
  const sockets = [...configured.requests].filter(
    ([socket, run]) => !isKnown(socket) && (run.reaches.length > 0 || run.stopped),
  );
  const found = sockets.map(([socket]) =>
    configured.m.settings.nearestDefault(configured.m, socket.when).settings.filter((name) => !supplied.has(name)),
  );
  const mayHaveMissed =
    configured.startup.stopped !== undefined || found.some((settings) => !settings.some(isAboutNetwork));
  const guessed = mayHaveMissed
    ? [...asked]
        .filter((name) => PICKS_TRANSPORT.test(name) || (found.length === 0 && PICKS_ADDRESS.test(name)))
        .sort((left, right) => rankOf(left) - rankOf(right))
        .map((name) => (name.startsWith("-") ? [name, ARGUMENTS] : [name]))
    : [];
  // A bare word such as `http` may be the value of a flag, which the unknown start-up does not tie it to.
  const flags = [...configured.m.settings.asked].filter((name) => name.startsWith("--") && /transport/i.test(name));
  for (const settings of found)
    if (settings.some((name) => /^(http|sse|streamable)/i.test(name))) settings.push(...flags, ARGUMENTS);
  const choices = new Map(
    [...found.filter((settings) => settings.some(isAboutNetwork)), ...guessed, ...found]
      .filter((settings) => settings.length > 0)
      .map((settings) => [settings.join(), settings]),
  );
  const beside = [...choices.values()].slice(0, GUESSES).map((settings) => [...supplied, ...settings]);
  const instead = otherSubcommands
    .slice(0, GUESSES)
    .map((word) => [word, ...[...supplied].filter((name) => name !== subcommandOf(usual))]);
  return [...beside, ...instead].map((settings) =>
    startUp(language, entry, new Settings("defaults", launch, new Set(settings))),
  );
}

const rankOf = (name: string) => Number(name.startsWith("-")) + 2 * Number(PICKS_ADDRESS.test(name));

export function startBothWays(language: Language, entry: string, launch: Launch, mostSteps: number): Worlds {
  const start = (settings: Settings): World => {
    const world = startUp(language, entry, settings);
    if (!hasHandlers(world) && serving(world) === NEVER) enterExports(world);
    return world;
  };
  const withDefaults = (supplied: Iterable<string>) =>
    start(Object.assign(new Settings("defaults", launch, new Set(supplied)), { steps: mostSteps }));
  const bare = withDefaults([]);
  let usual = bare;
  for (let guesses = 0; guesses < GUESSES && serving(usual) === NEVER && !usual.startup.stopped; guesses++) {
    const guess = guessDemand(usual);
    if (guess.length === 0) break;
    usual = withDefaults([...usual.m.settings.supplied, ...guess]);
  }
  if (progress(usual) <= progress(bare)) usual = bare;
  // A server that hides all its tools until it knows its service is given the service's address and account.
  let signedIn = usual;
  for (let guesses = 0; guesses < GUESSES && hidesAllTools(usual); guesses++) {
    const { asked, supplied } = signedIn.m.settings;
    const guess = [...asked].filter(
      (name) => !supplied.has(name) && (isServiceCredential(name) || NAMES_SERVICE.test(name)),
    );
    if (guess.length === 0) break;
    signedIn = withDefaults([...supplied, ...guess]);
  }
  if (!hidesAllTools(signedIn) && progress(signedIn) >= progress(usual)) usual = signedIn;

  // The start-up with unknown settings keeps to this subcommand, since most others are other programs.
  const subcommand = [subcommandOf(usual) ?? []].flat();
  const otherSubcommands = [...(subcommand.length > 0 ? bare.m.settings.asked : [])].filter(
    (word) => !subcommand.includes(word) && (NETWORK_SUBCOMMAND.test(word) || /^(serve|server)$/.test(word)),
  );

  // Another command of a package whose server is known: with settings unknown it would get no further.
  if (mostSteps < LIMITS.startupSteps && usual.startup.stopped) return { usual, configured: usual, otherSubcommands };

  const usualSteps = usual.m.spent + usual.m.loadingSteps;
  const steps = LIMITS.secondStartupSteps + (usual.startup.stopped ? 0 : Math.min(mostSteps, usualSteps));
  const unknown = () =>
    Object.assign(new Settings("unknown", launch, new Set(subcommand.length > 0 ? [...subcommand, ARGUMENTS] : [])), {
      steps,
      usual: usual.m.settings.supplied,
    });
  let configured = start(unknown());
  const isCheap = usualSteps < LIMITS.secondStartupSteps;
  const failed = configured.startup.stopped && serving(configured) === NEVER && (progress(usual) < SERVING || isCheap);
  // What made start-up this dear would make every tool that only a setting offers dear too.
  const wasDear = isCheap && configured.m.spent > LIMITS.patientServerSteps && hasMoreHandlers(configured, usual);
  if ((failed || wasDear) && configured.m.settings.asksForFile()) {
    configured = start(Object.assign(unknown(), { withoutFiles: true }));
  }
  if (progress(usual) >= progress(configured)) return { usual, configured, otherSubcommands };
  const { settings } = configured.m.settings.nearestDefault(configured.m, goalOf(configured));
  const derived = settings.length > 0 ? withDefaults([...subcommand, ...settings]) : usual;
  if (progress(derived) >= progress(configured)) return { usual: derived, configured, otherSubcommands };
  return {
    usual: progress(derived) > progress(usual) ? derived : usual,
    configured,
    otherSubcommands,
    baseline: settings,
  };
}

export const subcommandOf = ({ m }: World): string | undefined =>
  [...m.settings.supplied].find((name) => SERVING_SUBCOMMAND.test(name));

const hasMoreHandlers = (one: World, other: World) => one.m.registry.handlerCount() > other.m.registry.handlerCount();

/** A server that refuses to start says what it lacks, and one with subcommands has one for serving. */
function guessDemand({ m, startup }: World): string[] {
  const asked = [...m.settings.asked].filter((name) => !m.settings.supplied.has(name));
  const subcommand = asked.find((name) => SERVING_SUBCOMMAND.test(name));
  if (subcommand) return [subcommand, ARGUMENTS];
  if (!startup.refusal) return [];
  const { source, at } = startup.refusal;
  const words = source.text.slice(Math.max(0, at - TEXT_AROUND_REFUSAL), at + TEXT_AROUND_REFUSAL);
  const message = words.match(/`[^`]* [^`]*`|["'][^"'\n]* [^"'\n]*["']/g)?.join(" ") ?? "";
  const named = (message.match(/--[\w-]+|\b[A-Z][A-Z\d_]+\b/g) ?? []).filter(
    (name) => asked.includes(name) && !PICKS_TRANSPORT.test(name),
  );
  const credentials = /token|key|credential/i.test(message) ? asked.filter(isServiceCredential) : [];
  const told = [...named.filter(isServiceCredential), ...named, ...credentials].slice(0, 1);
  if (told.length > 0) return told;
  const tested = testedBefore(source.text.slice(Math.max(0, at - TEXT_AROUND_REFUSAL), at), asked);
  const lacksFile = tested.length === 0 && MISSING_FILE.test(source.text.slice(at).split("\n", 1)[0] ?? "");
  return lacksFile ? asked.filter((name) => name.startsWith("the file ")).slice(-1) : tested;
}

/** The settings that the last test before a refusal seems to be about: `APP_ID` for `if (!appId)`. */
function testedBefore(code: string, asked: string[]): string[] {
  const plain = (name: string) => name.replace(/[^a-z\d]/gi, "").toLowerCase();
  const test = [...code.matchAll(/\bif\b[^{\n;]*/g)].at(-1)?.[0] ?? "";
  const names = (test.match(/\w{4,}(?![\w.(])/g) ?? []).map(plain);
  const candidates = asked.filter((name) => !isWord(name) && !isAboutNetwork(name));
  return names.flatMap((tested) => candidates.find((name) => plain(name).endsWith(tested)) ?? []);
}

/** The server's own door key is never guessed: supplying it would hide that the door is open without it. */
const isServiceCredential = (name: string) => /^[A-Z\d_]+_(TOKEN|KEY)$/.test(name) && !/AUTH|MCP/.test(name);

function hidesAllTools({ m }: World): boolean {
  const tools = m.registry.registrations.filter(({ kind }) => kind === "tool");
  return tools.length > 0 && tools.every(({ when, disabled }) => m.logic.implies(when, disabled));
}

const frameworkCalls = ({ m }: World) =>
  m.registry.dependencyCalls.filter(({ external }) => /mcp/i.test(external.module));

function progress(world: World): number {
  return Number(serving(world) !== NEVER) * SERVING + Number(hasHandlers(world) || frameworkCalls(world).length > 0);
}

/** How far a start-up has to get. Of several ways to serve, the local one is what a client starts. */
function goalOf(world: World): Cond {
  const { m, requests } = world;
  const { served, registrations, rawHandlers } = m.registry;
  const goals = [
    served,
    [...requests.values()].flatMap((run) => run.reaches),
    [...registrations, ...rawHandlers],
    frameworkCalls(world),
  ];
  return goals.map((events) => anyOf(m, events)).find((cond) => cond !== NEVER) ?? NEVER;
}
