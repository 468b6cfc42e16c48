// What `mcpassay lock` tells the user.
import path from "node:path";
import { changeLines } from "../diff/render.ts";
import type { LockedServer } from "../model/lock.ts";
import type { ServerPolicy } from "../model/policy.ts";
import type { Review } from "../model/review.ts";
import { hanging, indented, type Line, paint, span } from "../report/terminal/text.ts";
import { counted, listed, subjectWords, VERDICT_WORDS } from "../report/wording.ts";
import { isInside } from "../util/disk.ts";
import { KEY_VARIABLE } from "./key.ts";
import type { Locked, LockResult } from "./lock.ts";
import { whyNotAllowed } from "./policy/read.ts";

export interface Screen {
  colour: boolean;
  width: number;
  cwd: string;
}

const LABEL_COLUMNS = 13;
const row = (label: string, text: string, width: number): Line[] =>
  text === "" ? [] : hanging([span(`  ${label}`.padEnd(LABEL_COLUMNS), "dim")], [span(text)], width);

function toolWords(server: LockedServer, policy: ServerPolicy): string {
  const names = server.access.tools.map(({ name }) => name).filter((name) => name !== "*");
  const hidden = names.filter((name) => whyNotAllowed(server, policy, name));
  const others = names.length < server.access.tools.length ? ", and any others that it first lists" : "";
  return `${names.length - hidden.length} allowed${others}${hidden.length > 0 ? `; hidden: ${listed(hidden, 8)}` : ""}`;
}

/** The policy names only the arguments that the review followed. */
function unfollowedWords({ access, tools }: LockedServer): string {
  const isFollowed = (name: string) => tools.some((it) => it.name === name && it.coverage === "complete");
  const names = access.tools.map(({ name }) => name).filter((name) => !isFollowed(name));
  if (names.length === 0) return "";
  const which = listed(
    names.map((name) => (name === "*" ? "the tools that it first lists" : name)),
    8,
  );
  return `Paths and URLs may pass unchecked to ${which}, whose code was not followed to its end. \`guard --sandbox\` confines them.`;
}

function savedWords(tools: string[]): string {
  if (tools.length === 0) return "";
  return `What ${listed(tools, 3)} can save lies beside the server's code, which \`guard --sandbox\` does not keep. Before you use that, give the server a file or folder of yours, and lock it again.`;
}

function folderWords({ access }: LockedServer, { folders, sandbox }: ServerPolicy): string {
  const all = [
    ...[...folders.write, ...sandbox.write].map((it) => `${it} (write)`),
    ...[...folders.read, ...sandbox.read].map((it) => `${it} (read)`),
  ];
  const takesPaths = access.tools.some((it) => Object.values(it.arguments).some((kind) => /read|write/.test(kind)));
  if (takesPaths && folders.read.length + folders.write.length === 0)
    all.push('none for its path arguments: add some to "folders"');
  return listed([...new Set(all)], 8);
}

function lockedLines(
  { server, review, unlisted, since, added, beyond, savingInside }: Locked,
  policy: ServerPolicy,
  width: number,
): Line[] {
  const { name, code, verdict, unpinned, credentials, launch } = server;
  const hosts = [...new Set([...policy.hosts, ...policy.sandbox.hosts])].map((it) =>
    it === "*" ? "any public host" : it,
  );
  const pinning = unlisted
    ? `Taken from the code; the guard pins the rest on first use. ${unlisted}`
    : `As it listed them${unpinned.length > 0 ? `; the guard pins these on first use: ${unpinned.join(", ")}` : ""}.`;
  const grave = review.findings.filter(
    ({ severity, confidence }) => /high|critical/.test(severity) && confidence !== "low",
  );
  const findings = grave.length > 0 ? ` (${counted(grave.length, "finding")} of high severity or more)` : "";
  const variables = launch.variables.map((it) => `${it}=${launch.settings?.[it] ?? "…"}`);
  const secrets = credentials.map((it) => it.name);
  const changes = since?.changes.filter(({ needsApproval }) => needsApproval) ?? [];
  return [
    ...hanging([span("Locked ", "green", "bold")], [span(`${name} ${code.version ?? ""}`, "bold")], width),
    ...row("Verdict", `${VERDICT_WORDS[verdict]}${findings}`, width),
    ...row("Launch", [...variables, ...launch.args].join(" "), width),
    ...row("Tools", toolWords(server, policy), width),
    ...row("Texts", pinning, width),
    ...row("Folders", folderWords(server, policy), width),
    ...row("Hosts", listed(hosts, 8), width),
    ...row("Unchecked", code.kind === "remote" ? "" : unfollowedWords(server), width),
    ...row("Data", savedWords(savingInside), width),
    ...row("Variables", listed(policy.variables, 8), width),
    ...row("Secrets", listed(secrets, 8), width),
    ...row("Added", listed(added, 20), width),
    ...(beyond.length > 0
      ? [[], [span("The policy grants more than the review found a need for:", "yellow", "bold")]]
      : []),
    ...beyond.flatMap((it) => indented(2, [span(it)], width)),
    ...(changes.length > 0
      ? [[], [span("This approves what changed since the last lock:")], ...changeLines(changes, width)]
      : []),
    [],
  ];
}

function refusedLines({ subject, reasons }: Review, width: number): Line[] {
  return [
    ...hanging([span("Not locked ", "red", "bold")], [span(`${subjectWords(subject)}: do not run`, "bold")], width),
    ...reasons.flatMap((it) => indented(2, [span(it)], width)),
    ...indented(2, [span("Read its review. To lock it all the same, add --allow-do-not-run.")], width),
    [],
  ];
}

export function renderLocked(
  result: LockResult,
  policies: Map<string, ServerPolicy>,
  { colour, width, cwd }: Screen,
): string {
  const named = (file: string) => (isInside(cwd, file) ? path.relative(cwd, file) : file);
  const closing = [
    result.locked.length > 0 &&
      `Wrote ${named(result.lockFile)}. The policy, which you may edit, is ${named(result.policyFile)}.`,
    result.newKey &&
      `Made the key ${result.newKey}. To verify the lock elsewhere, set ${KEY_VARIABLE} to its contents.`,
  ];
  const lines = [
    ...result.locked.flatMap((it) => lockedLines(it, policies.get(it.server.name) as ServerPolicy, width)),
    ...result.refused.flatMap((it) => refusedLines(it, width)),
    ...closing.flatMap((it) => (it ? [[span(it)]] : [])),
  ];
  return paint(lines, colour);
}
