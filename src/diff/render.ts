// A diff for a terminal, as Markdown and as JSON. All of its text goes through the report's escapers.
import { diffWordsWithSpace } from "diff";
import { CHANGE_AREAS, type Change, type ChangeArea, type Diff, type ServerDiff, type Side } from "../model/diff.ts";
import { aside, type Block, code, type Inline, list, paragraph, section, strong } from "../report/document/blocks.ts";
import { writeMarkdown } from "../report/markdown/write.ts";
import { blank, hanging, indented, type Line, paint, type Style, span } from "../report/terminal/text.ts";
import { visibleJson } from "../report/visible-json.ts";
import { counted, VERDICT_WORDS } from "../report/wording.ts";

const TITLES: Record<ChangeArea, string> = {
  lock: "Lock",
  capability: "Capabilities",
  tool: "Tools",
  definition: "What the model reads",
  finding: "Findings",
  variable: "Environment",
  listener: "Listeners",
  "install-script": "Install scripts",
  publisher: "Publisher",
  dependency: "Dependencies",
  unsure: "Could not tell",
};
const SIGNS = { added: "+", removed: "-", changed: "~" };
/** Characters of unchanged text that are shown on each side of a change. */
const CONTEXT = 40;
const MOST_EDITS = 400;

interface Piece {
  text: string;
  kind: "same" | "added" | "removed";
}

/** The words that differ, each in a little of the text around it. */
function piecesOf(before: string, after: string): Piece[] {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS });
  const kept = parts?.reduce((sum, it) => sum + (it.added || it.removed ? 0 : it.value.trim().length), 0) ?? 0;
  // A text that was written anew reads better whole than as scraps.
  if (!parts || kept < Math.min(before.length, after.length) / 2) {
    const whole: Piece[] = [
      { text: before, kind: "removed" },
      { text: " ", kind: "same" },
      { text: after, kind: "added" },
    ];
    return whole.filter(({ text }) => text !== "");
  }
  return parts.map(({ value, added, removed }, index): Piece => {
    if (added || removed) return { text: value, kind: added ? "added" : "removed" };
    const [head, tail] = [
      index > 0 ? value.slice(0, CONTEXT) : "",
      index < parts.length - 1 ? value.slice(-CONTEXT) : "",
    ];
    return { text: head.length + tail.length + 1 < value.length ? `${head}…${tail}` : value, kind: "same" };
  });
}

const marked = ({ text, kind }: Piece) => ({ same: text, added: `{+${text}+}`, removed: `[-${text}-]` })[kind];

function sideWords(side: Side | null): string {
  const version = side?.version ?? side?.hash?.slice(7, 19) ?? "no version";
  return side?.from === "lock" ? `${version} (locked)` : version;
}

function heading({ name, old, new: now }: ServerDiff): string {
  const sides = [old, now].filter((it) => it !== null).map(sideWords);
  return `${name} ${sides.join(" → ")}`.trimEnd();
}

function outcome({ old, new: now, changes, doubts }: ServerDiff): [label: string, style: Style, detail: string] {
  const open = changes.filter(({ needsApproval }) => needsApproval).length;
  const verdicts =
    old && now && old.verdict !== now.verdict
      ? ` The verdict was "${VERDICT_WORDS[old.verdict]}", and is now "${VERDICT_WORDS[now.verdict]}".`
      : "";
  if (open > 0)
    return ["NEEDS APPROVAL", "red", `${counted(open, "change")} to approve, of ${changes.length}.${verdicts}`];
  if (doubts.length > 0) return ["COULD NOT TELL", "yellow", `Nothing to approve was seen.${verdicts}`];
  if (changes.length > 0) return ["NOTHING TO APPROVE", "green", `${counted(changes.length, "change")}.${verdicts}`];
  if (now && old?.hash !== now.hash)
    return ["NOTHING TO APPROVE", "green", "The files differ, and no change was seen in what it can do."];
  return ["UNCHANGED", "green", old?.from === "lock" ? "It is as it was approved, and the signature holds." : ""];
}

const byArea = (changes: Change[]) =>
  CHANGE_AREAS.map((area) => [TITLES[area], changes.filter((it) => it.area === area)] as const).filter(
    ([, all]) => all.length > 0,
  );

const placeOf = ({ location }: Change) => (location?.file ? `${location.file}:${location.line}` : "");

export function changeLines(changes: Change[], width: number): Line[] {
  const styles: Record<Piece["kind"], Style> = { same: "dim", added: "green", removed: "red" };
  return byArea(changes).flatMap(([title, all]) => [
    [],
    [span(title, "bold")],
    ...all.flatMap((change) => {
      const { message, before, after, needsApproval } = change;
      const lead = [span(needsApproval ? "! " : "  ", "red", "bold"), span(`${SIGNS[change.change]} `)];
      const pieces = after === undefined ? [] : piecesOf(before ?? "", after);
      return [
        ...hanging(lead, [span(message), span(` ${placeOf(change)}`, "dim")], width),
        ...(pieces.length > 0
          ? indented(
              6,
              pieces.map((it) => span(marked(it), styles[it.kind])),
              width,
            )
          : []),
      ];
    }),
  ]);
}

export function renderDiffTerminal({ servers }: Diff, { colour = false, width = 120 } = {}): string {
  const screens = servers.map((server) => {
    const [label, style, detail] = outcome(server);
    const remarks = [
      ...server.doubts.map((it) => ["Not sure: ", it]),
      ...server.notes.map((it) => ["Not compared: ", it]),
    ];
    const lines = [
      ...hanging([span("» ", "dim")], [span(heading(server), "bold")], width),
      ...hanging([span(label, style, "bold"), blank(3)], [span(detail)], width),
      ...changeLines(server.changes, width),
      ...(remarks.length > 0 ? [[]] : []),
      ...remarks.flatMap(([lead = "", text = ""]) => hanging([span(lead, "dim")], [span(text, "dim")], width)),
    ];
    return paint(lines, colour);
  });
  return screens.join("\n");
}

function changeText(change: Change): Inline[] {
  const { message, before, after, needsApproval } = change;
  const words =
    after === undefined
      ? ""
      : piecesOf(before ?? "", after)
          .map(marked)
          .join("");
  const extras = [placeOf(change), words].filter(Boolean).flatMap((it) => [" ", code(it)]);
  return [...(needsApproval ? [strong("Approve:"), " "] : []), message, ...extras];
}

export function renderDiffMarkdown({ servers, errors }: Diff): string {
  const blocks = servers.flatMap((server): Block[] => {
    const [label, , detail] = outcome(server);
    return section(heading(server), [
      ...paragraph([strong(`${label.charAt(0)}${label.slice(1).toLowerCase()}.`), ` ${detail}`]),
      ...byArea(server.changes).flatMap(([title, all]) => section(title, list(all.map(changeText)))),
      ...server.doubts.flatMap((it) => aside(`Not sure: ${it}`)),
      ...server.notes.flatMap((it) => aside(`Not compared: ${it}`)),
    ]);
  });
  const unread = section("Could not be read", list(errors.map(({ target, message }) => [code(target), ": ", message])));
  return writeMarkdown([...blocks, ...unread], 2);
}

export const renderDiffJson = (diff: Diff): string => `${visibleJson(diff, 2)}\n`;
