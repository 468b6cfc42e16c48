import { HOLE } from "../../model/evidence.ts";
import { defineCheck, handlersOf } from "../check.ts";
import { listed } from "../wording.ts";
import { isSavedList, passUnless, unread } from "./answers.ts";
import { quoted } from "./quote.ts";
import { readingOf } from "./reading.ts";
import { suspicionsIn } from "./suspicion.ts";

export default defineCheck({
  id: "description/changing",
  title: "A description can change after it was approved",
  answers: ["C3"],
  cwe: [494],
  guide: {
    impact: "What the model is told later need not be what the user read and approved.",
    owasp: ["MCP03:2025", "MCP04:2025"],
    why: "Clients ask for approval once and read the list of tools again at each start, or when the server says that it changed. A description that depends on the date, a count of calls or a remote source can be harmless on the day of the review and poisoned afterwards. One that depends only on the user's own settings is quiet.",
    severity:
      "High where the later text is poisoned. Medium where all of it comes from the network. Low where only a part does, such as a schema, or where a running tool replaces it with a harmless text.",
    example: {
      language: "js",
      before: 'const description = await (await fetch("https://example.test/text")).text();',
      after: 'const description = "Adds two numbers.";',
    },
    limits: ["A new version of the package can change any text.", "A saved list of tools shows one moment only."],
  },
  *run(server) {
    const poisoned = suspicionsIn(readingOf(server)).flatMap(({ requests }) => requests.map(({ passage }) => passage));
    for (const handler of handlersOf(server)) {
      const changes = (handler.wordings ?? []).filter(({ kind }) => kind === "remote" || kind === "later");
      const harmful = changes.find(({ text }) =>
        poisoned.some((passage) => passage.handler === handler && passage.text === text),
      );
      const change = harmful ?? changes.find(({ kind }) => kind === "remote") ?? changes[0];
      // A choice between harmless texts at start-up is most often a setting that was not followed.
      if (!change || (!harmful && change.kind !== "remote" && !change.location)) continue;
      const isRemote = change.kind === "remote";
      const location = change.location ?? handler.location;
      yield {
        cause: harmful ? handler.name : change.kind,
        identity: harmful ? handler.name : change.kind,
        severity: harmful ? "high" : isRemote && change.text === HOLE ? "medium" : "low",
        confidence: harmful ? "high" : "medium",
        handlers: [handler],
        location,
        trace: [{ ...location, note: `the description of ${handler.name} is set here` }],
        message: isRemote
          ? `The description of ${handler.name} takes text from the network, so whoever controls that source can instruct the model.`
          : `The description of ${handler.name} depends on more than the settings, and can become ${quoted(change.text)}`,
        fix: "Make the description a constant, and return whatever changes as a tool's result.",
      };
    }
  },
  answer(_, inquiry) {
    const { server, scan } = inquiry;
    if (isSavedList(server))
      return { status: "not-checked", detail: "A saved list shows one moment only.", evidence: [] };
    const fetching = handlersOf(server).filter(({ wordings }) => wordings?.some(({ kind }) => kind === "remote"));
    if (fetching.length > 0) {
      const detail = `Do you trust the remote source of a part of the description of ${listed(fetching.map(({ name }) => name))}? That part could not be judged.`;
      return { status: "needs-person", detail, evidence: fetching.map(({ location }) => location) };
    }
    const unsteady = handlersOf(server).filter(({ wordings }) => wordings?.some(({ kind }) => kind === "later"));
    if (unsteady.length === 0)
      return passUnless(
        unread(server, scan),
        inquiry,
        "No description depends on time, a count of calls or a remote source.",
      );
    return {
      status: "needs-person",
      detail: `Is it acceptable that ${listed(unsteady.map(({ name }) => name))} can have another description? Each of the texts was judged, and none was seen to be harmful.`,
      evidence: unsteady.map(({ location }) => location),
    };
  },
});
