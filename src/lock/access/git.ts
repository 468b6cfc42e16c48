// Which tools `--needs read` leaves. A review calls no tool read-only that starts a program, even `git log`.
import { capabilitiesOf } from "../../checks/capabilities.ts";
import type { Effect } from "../../model/server-map.ts";
import type { Examined } from "../../review/examined.ts";

const READING_GIT = /^git (status|log|diff|show|blame|shortlog|describe|rev-list|rev-parse|ls-files|ls-tree)( |$)/;

const asksGit = ({ kind, text }: Effect) => kind === "process" && READING_GIT.test(text) && !text.includes("--output");

/** Its programs are all reading commands of git, to which no argument can add an option. */
export function onlyAsksGit({ code, review }: Examined, name: string): boolean {
  const findings = [...review.findings, ...review.suppressed];
  const isOpen = findings.some(({ rule, tools }) => rule.endsWith("-injection") && tools.includes(name));
  const known = code.tools.filter((it) => it.name === name);
  return (
    !isOpen &&
    known.some(({ effects }) => effects.some(asksGit)) &&
    known.every((it) =>
      capabilitiesOf({ ...it, effects: it.effects.filter((it) => !asksGit(it)) }).includes("read-only"),
    )
  );
}
