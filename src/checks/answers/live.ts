// I1 to I4: what it does when it runs.
import type { Listing, LiveRecord, LiveSummary } from "../../model/live.ts";
import type { Answer, Inquiry } from "../check.ts";
import { changesIn, hasAllTools, reshapedIn } from "../live/changes.ts";
import { eventsOf } from "../live/seen.ts";
import { liveSummaryOf } from "../live/summary.ts";
import { counted, listed } from "../wording.ts";
import { type Answerer, askPerson, fail, namesOf, notChecked, pass } from "./answer.ts";

const REMOTE = "A remote server cannot be watched.";

const toolNames = ({ tools }: Listing) => tools.map(({ name }) => `${name}`);

function onceRun(answerer: (seen: LiveSummary, live: LiveRecord, inquiry: Inquiry) => Answer): Answerer {
  return (inquiry) => {
    const { live } = inquiry;
    if (!live) return notChecked("It was not run: use --live.");
    if (live.mode === "remote") return notChecked(REMOTE);
    return live.failure ? notChecked(live.failure.message) : answerer(liveSummaryOf(live), live, inquiry);
  };
}

/** To say that it does nothing of a kind, every tool must have run to its end, with all of it on record. */
function unlessCutShort({ calls }: LiveSummary, live: LiveRecord, detail: string): Answer {
  if (live.listing && !hasAllTools(live.listing))
    return notChecked(`${detail} But its list of tools did not come whole.`);
  const listings = [live.listing ?? [], live.relistings.map(({ listing }) => listing)].flat();
  const tools = [...new Set(listings.flatMap(toolNames))];
  const answered = new Set(calls.flatMap(({ tool, outcome }) => (outcome === "answered" ? tool : [])));
  const others = tools.filter((name) => !answered.has(name));
  if (others.length > 0) return notChecked(`${detail} But no call of ${listed(others)} succeeded.`);
  if (eventsOf(live, "blind").some(({ reason }) => reason === "overflow"))
    return notChecked(`${detail} But it did more than is recorded.`);
  return pass(detail);
}

const confined = onceRun((seen, live) => {
  const { connections, files, calls } = seen;
  const answered = calls.filter(({ outcome }) => outcome === "answered").length;
  const needs = [
    ...(connections.some(({ tools }) => tools.length > 0) ? ["the network"] : []),
    ...(files.some(({ access, phases }) => access !== "read" && phases.some((it) => it !== "install"))
      ? ["a place to write"]
      : []),
  ];
  const known = `It started in the sandbox, and ${answered} of ${counted(calls.length, "call")} succeeded.`;
  if (needs.length > 0) return askPerson(`Will you give it ${listed(needs)}? ${known}`);
  return unlessCutShort(seen, live, `${known} It wrote nothing, and no tool used the network.`);
});

const connections = onceRun((seen, live) => {
  const tried = seen.connections.map(({ host, carries }) =>
    carries.length ? `${host} (with ${listed(carries)})` : host,
  );
  const ports = seen.listeners.map(({ address, port }) => `${address} port ${port}`);
  const deeds = [tried.length > 0 && `tried ${listed(tried, 8)}`, ports.length > 0 && `listened on ${listed(ports)}`];
  if (deeds.some(Boolean)) return askPerson(`Do you expect these? It ${deeds.filter(Boolean).join(", and ")}.`);
  return unlessCutShort(seen, live, "It tried no connection.");
});

const touched = onceRun((seen, live) => {
  const paths = (isRead: boolean) =>
    seen.files.flatMap(({ path, access }) => ((access === "read") === isRead ? path : []));
  const programs = seen.programs.map(({ command }) => command.split(" ")[0] ?? "");
  const deeds = Object.entries({ read: paths(true), changed: paths(false), ran: programs }).flatMap(([verb, things]) =>
    things.length > 0 ? `${verb} ${listed(things)}` : [],
  );
  if (deeds.length > 0) return askPerson(`Do you expect these? It ${deeds.join("; ")}.`);
  return unlessCutShort(seen, live, "It read none of the user's files, wrote nothing and started no program.");
});

const steady = onceRun(({ tools }, live, { server }) => {
  const cut = live.listing?.incomplete.find(({ list }) => list === "tools");
  if (cut) return notChecked(`${cut.why}.`);
  if (live.unexpectedTools.length > 0)
    return fail(`It lists ${listed(live.unexpectedTools)}, which its code did not show.`);
  const changed = [...changesIn(live).map(({ name }) => name ?? "its instructions"), ...reshapedIn(live)];
  if (changed.length > 0) return askPerson(`Is it acceptable that ${listed(changed)} differed in a later list?`);
  const missing = server.tools.filter((tool) => tool.listed && !tool.conditional && !tools.includes(tool.name));
  if (missing.length > 0)
    return askPerson(`Do you expect it not to list ${namesOf(missing)}, which its code has?`, missing);
  if (new Set(live.relistings.flatMap(({ when, listing }) => (hasAllTools(listing) ? when : []))).size < 2)
    return notChecked("It could not be listed again both after the calls and as another client.");
  const same = `It listed the same ${counted(tools.length, "tool")} after the calls, and to another client.`;
  const isRead = server.entry !== null && server.blindSpots.length === 0;
  if (!isRead) return notChecked(`${same} Not all of its code was read, to compare them with.`);
  return pass(`${same} They are those of its code.`, server.tools);
});

const asLocked: Answerer = (inquiry) => {
  const answer = steady(inquiry);
  const lock = inquiry.live?.lock;
  if (!lock) return answer.status === "pass" ? { ...answer, detail: `${answer.detail} No lock was named.` } : answer;
  const status = lock.status === "fail" || answer.status === "pass" ? lock.status : answer.status;
  return { ...answer, status, detail: `${lock.detail} ${answer.detail}` };
};

export const LIVE_ANSWERS: Record<string, Answerer> = { I1: confined, I2: connections, I3: touched, I4: asLocked };
