// What `protect` would do to one config, for the user to read.
import type { Plan, Wishes } from "./plan.ts";

export function planLines({ config, changes, settled, left }: Plan, { undo }: Wishes): string[] {
  if (changes.length + settled.length + left.length === 0) return [];
  const namesWith = (why: string) => left.flatMap((it) => (it.why === why ? it.name : [])).join(", ");
  const isShared = changes.length > 0 && config.scope === "project" && !undo;
  return [
    `${config.client.name}, ${config.document.label}`,
    ...changes.flatMap(({ name, lines }) => [`  ${name}`, ...lines.map((line) => `    ${line}`)]),
    ...(settled.length > 0 ? [`  ${undo ? "No guard" : "Already guarded"}: ${settled.join(", ")}`] : []),
    ...[...new Set(left.map(({ why }) => why))].map((why) => `  Left alone: ${namesWith(why)}: ${why}`),
    ...(isShared ? ["  These paths are this machine's, so do not commit the change."] : []),
    "",
  ];
}
