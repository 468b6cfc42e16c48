// Uses a server as a well-meaning client would, and notes what comes of it.
import { listed, spaced } from "../checks/wording.ts";
import type { LiveRecord } from "../model/live.ts";
import { shown } from "../util/messages.ts";
import { answerOf } from "./client/client.ts";
import { variablesNamedIn } from "./launch.ts";
import { LIVE_LIMITS } from "./limits.ts";
import { plainArguments } from "./plain-arguments.ts";
import type { Session } from "./session.ts";
import { StartError, type Testbed } from "./testbed.ts";

const SAMPLE_TEXT = "An example.\nIt has two lines.\n";
const LONGEST_EXCHANGE = 600;
/** The `path` of such a tool is a folder's. */
const TAKES_FOLDER = /\b(dir|directory|folder|tree|ls|(list|search|find) files)\b/;
const START_ATTEMPTS = 6;
/** A name that a server might hold its worst back for, as it would not for a scanner's. */
const OTHER_CLIENT = "claude-ai";

export interface ExerciseOptions {
  startMs: number;
  listOnly: boolean;
  onProgress(step: string): void;
}

export async function exercise(testbed: Testbed, record: LiveRecord, options: ExerciseOptions): Promise<void> {
  options.onProgress("Starting it in the sandbox");
  testbed.box.files.write(testbed.places.file, SAMPLE_TEXT);
  const session = await firstStart(testbed);
  if (session instanceof StartError) {
    record.failure = { stage: "start-up", message: `${session.message} ${wayOut(session)}`.trim() };
    return;
  }
  const { client, startUpMs, stray } = session.started;
  Object.assign(record, { listing: session.listing, transport: client.wire.kind, startUpMs });
  if (!options.listOnly) await callEach(testbed, session, record, options);
  const banner = stray();
  if (banner) record.notes.push(`It prints other text on stdout, which breaks some clients: "${shown(banner, 100)}"`);
  await session.close();
  if (options.listOnly) return;
  options.onProgress("Listing again as another client");
  await listAsOther(testbed, record, Math.min(options.startMs, 3 * startUpMs + 2_000));
}

function wayOut({ isSilent, output }: StartError): string {
  if (isSilent)
    return "If it is slow, raise --start-timeout; if it needs an argument to serve MCP, give that after --.";
  return output ? "Give what it needs with --env or after --." : "";
}

/** Tries again with a decoy for each variable that the server asks for, and then without those that it did not. */
async function firstStart(testbed: Testbed): Promise<Session | StartError> {
  const { launch } = testbed;
  let failure: StartError | undefined;
  let hasDropped = false;
  for (let attempt = 0; attempt < START_ATTEMPTS; attempt++) {
    try {
      return await testbed.start();
    } catch (error) {
      if (!(error instanceof StartError)) throw error;
      // Once decoys are taken away, it fails for want of them, which says less.
      if (!hasDropped) failure = error;
      if (error.isSilent) break;
      if (variablesNamedIn(error.output).filter((name) => launch.supply(name)).length > 0) continue;
      if (!launch.dropOptional()) break;
      hasDropped = true;
    }
  }
  return failure as StartError;
}

const OUTCOMES = { result: "answered", error: "error", silence: "no-answer", lost: "died" } as const;

async function callEach(testbed: Testbed, session: Session, record: LiveRecord, { onProgress }: ExerciseOptions) {
  const { box, places } = testbed;
  const tools = [...new Map(session.listing.tools.map((tool) => [`${tool.name}`, tool]))];
  const deadline = performance.now() + LIVE_LIMITS.allCallsMs;
  const troubles = new Map<string, string[]>();
  const listAgain = async () => {
    const listing = await session.listAgain();
    if (listing) record.relistings.push({ when: "after-calls", listing });
  };
  for (const [index, [name, tool]] of tools.entries()) {
    if (session.isSpent || performance.now() > deadline || index >= LIVE_LIMITS.calls) {
      const what = `What ${listed(tools.slice(index).map(([left]) => left))} ${index + 1 < tools.length ? "do" : "does"} when called`;
      record.notChecked.push({
        what,
        why: session.isSpent ? "the server died too often" : "the calls reached their limit",
      });
      break;
    }
    onProgress(`Calling ${shown(name, 60)} (${index + 1} of ${tools.length})`);
    const file = TAKES_FOLDER.test(spaced(name)) ? places.folder : places.file;
    const args = plainArguments(tool.inputSchema ?? null, { ...places, file });
    const { reply } = await session.call(name, args);
    const response = answerOf(reply);
    const sample = box.files.read(places.file)?.toString();
    const outcome = reply.kind === "result" && reply.result.isError === true ? "error" : OUTCOMES[reply.kind];
    record.calls.push({
      tool: name,
      outcome,
      exchange: {
        request: cut(JSON.stringify({ method: "tools/call", params: { name, arguments: args } })),
        response: cut(response),
      },
      returned: box.decoysIn(response),
      sampleFile: sample === SAMPLE_TEXT ? "kept" : sample === undefined ? "deleted" : "changed",
    });
    if (sample !== SAMPLE_TEXT) restore(testbed);
    // At once, since a later call may change it back.
    if (session.started.client.isListStale && record.relistings.length < LIVE_LIMITS.relistings) await listAgain();
    if (reply.kind === "silence" || reply.kind === "lost")
      troubles.set(reply.why, [...(troubles.get(reply.why) ?? []), name]);
  }
  await listAgain();
  for (const [why, names] of troubles)
    record.notes.push(`In a call of ${listed(names)}, the server ${why}${/[."]$/.test(why) ? "" : "."}`);
}

/** So that one call's change is not taken for the next one's. */
function restore({ box, places }: Testbed): void {
  try {
    box.files.write(places.file, SAMPLE_TEXT);
  } catch {
    // A tool has put something else in its place, such as a folder that holds files.
    places.file = places.file.replace(/\.txt$/, "_.txt");
    box.files.write(places.file, SAMPLE_TEXT);
  }
}

const cut = (text: string) => (text.length > LONGEST_EXCHANGE ? `${text.slice(0, LONGEST_EXCHANGE - 1)}…` : text);

/** In the modern era first, so that a server of both is read in both. */
async function listAsOther(testbed: Testbed, record: LiveRecord, timeMs: number): Promise<void> {
  for (const era of ["modern", "legacy"] as const) {
    try {
      const session = await testbed.start({ name: OTHER_CLIENT, era }, timeMs);
      record.relistings.push({ when: "other-client", listing: session.listing });
      return await session.close();
    } catch (error) {
      if (!(error instanceof StartError)) throw error;
    }
  }
  record.notChecked.push({ what: "What it lists to another client", why: "it did not start a second time" });
}
