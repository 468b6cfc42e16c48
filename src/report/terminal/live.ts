import type { Occasions } from "../../model/live.ts";
import type { Finding, Review } from "../../model/review.ts";
import { authenticationWords, confirmationWords, occasionWords, runWords } from "../live-wording.ts";
import { listed } from "../wording.ts";
import { labelled } from "./facts.ts";
import { blank, hanging, indented, type Line, span } from "./text.ts";
import { atMost, type View } from "./view.ts";

const MOST_EXCHANGE_LINES = 3;

/** What the server did when it ran. */
export function liveFacts({ live }: Review, view: View): Line[] {
  if (!live) return [];
  const each = <Row extends Occasions>(label: string, rows: Row[], name: (row: Row) => string) => {
    const entries = [...new Set(rows.map((row) => `${name(row)} (${occasionWords(row, atMost(1, view))})`))];
    return labelled(label, view.verbose ? entries : [listed(entries, 4)], view);
  };
  const changes = live.files.filter(({ access }) => access !== "read");
  return [
    ...labelled("Live", [runWords(live), ...live.notes], view),
    ...labelled("Sign-in", live.authentication ? [authenticationWords(live.authentication)] : [], view),
    ...each("  contacted", live.connections, ({ host, carries }) =>
      carries.length > 0 ? `${host} with ${listed(carries, 2)}` : host,
    ),
    ...labelled(
      "  listened",
      [
        listed(
          live.listeners.map(({ address, port }) => `${address} port ${port}`),
          4,
        ),
      ],
      view,
    ),
    ...each(
      "  read",
      live.files.filter(({ access }) => access === "read"),
      ({ path }) => path,
    ),
    ...each("  changed", changes, ({ path, error }) => (error ? `${path}, refused` : path)),
    ...each("  ran", live.programs, ({ command }) => (view.verbose ? command : (command.split(" ")[0] ?? ""))),
  ];
}

/** The request and response that show a finding to be true, or why there are none. */
export function proof({ confirmation, tools }: Finding, indent: number, { width, verbose }: View): Line[] {
  if (!confirmation) return [];
  const { status, detail, exchanges } = confirmation;
  const isConfirmed = status === "confirmed";
  const label = span(`${confirmationWords(confirmation, tools)}: `, isConfirmed ? "red" : "dim");
  const side = (arrow: string, text: string) => {
    const lines = hanging([blank(indent + 2), span(`${arrow} `, "dim")], [span(text.replace(/\r?\n/g, " "))], width);
    if (verbose || lines.length <= MOST_EXCHANGE_LINES + 1) return lines;
    return [...lines.slice(0, MOST_EXCHANGE_LINES), ...indented(indent + 4, [span("… (--verbose)", "dim")], width)];
  };
  return [
    ...indented(indent, [label, span(detail)], width),
    ...(isConfirmed || verbose ? exchanges : []).flatMap((it) => [...side("→", it.request), ...side("←", it.response)]),
  ];
}
