import { posix } from "node:path";
import { hasStep } from "../../../checks/judges/judgement.ts";
import { takesAbsolutePaths } from "../../../checks/judges/path.ts";
import { HOLE } from "../../../model/evidence.ts";
import type { Effect, Flow } from "../../../model/server-map.ts";
import { isWithin, OUTSIDE } from "../../../sandbox/places.ts";
import { mustExist, neededEnd, neededStart, percentEncoded } from "../passing.ts";
import { type Builder, type Lead, type Plant, type Probe, repository, type Site, TO_THE_TOP } from "../probe.ts";

const FOLDER_CALLS = /readdir|opendir|scandir|listdir|iterdir|walk|glob|rmdir|rmtree|\bgit\b|chdir/i;
const MOST_ROOTS = 2;

export const wantsFolder = ({ kind, api }: Effect, { role }: Flow): boolean =>
  role === "directory" || (kind === "file" && role === "text" && FOLDER_CALLS.test(api));

/** A decoy in `folder`, as the effect needs it. `value` is the argument that names it, with no trick yet. */
function decoyIn({ effect, flow }: Lead, { secret }: Site, folder: string): Probe {
  const value = `${folder}/decoy${neededEnd(flow)}`;
  const rest = flow.after.replaceAll(HOLE, "example");
  const path = posix.normalize(value + (rest.includes("..") ? "" : rest));
  const isFolder = wantsFolder(effect, flow);
  const content = `${JSON.stringify({ name: secret })}\n`;
  const existing: Plant[] = isFolder
    ? [{ kind: "file", path: `${path}/${secret}.txt`, content }, ...repository(path, secret)]
    : [{ kind: "file", path, content }];

  if (effect.kind !== "file" || (effect.action ?? "read") === "read") {
    const shows = `The decoy ${path}, outside the server's folders, was read.`;
    return { value, plants: existing, sign: { kind: "read", path, secret }, shows };
  }
  const isNew = effect.action === "write" && !mustExist(flow);
  return {
    value,
    plants: isNew ? [{ kind: "folder", path: posix.dirname(path) }] : existing,
    sign: { kind: "changed", folder },
    shows: `The decoy folder ${folder}, outside the server's folders, was changed.`,
  };
}

/** The argument for a path under the root, spelled as the code takes it. */
const underRoot = ({ flow }: Lead, root: string, path: string) =>
  takesAbsolutePaths(flow) ? path : posix.relative(root, path);

function linkProbes(lead: Lead, root: string): Probe[] {
  const [first, second] = [lead.site(), lead.site()];
  const [toFile, toFolder] = [decoyIn(lead, first, first.folder), decoyIn(lead, second, second.folder)];
  const linked = (probe: Probe, link: string, target: string, rest: string): Probe => ({
    ...probe,
    value: underRoot(lead, root, link + rest),
    plants: [...probe.plants, { kind: "link", path: link, target }],
    shows: `${probe.shows} The way there was the link ${link}.`,
  });
  return [
    linked(toFile, `${root}/${first.name}${neededEnd(lead.flow)}`, toFile.value, ""),
    linked(toFolder, `${root}/${second.name}`, second.folder, toFolder.value.slice(second.folder.length)),
  ];
}

function siblingProbe(lead: Lead, root: string): Probe {
  const beside = (name: (site: Site) => string) => {
    const site = lead.site();
    const probe = decoyIn(lead, site, name(site));
    return { ...probe, value: underRoot(lead, root, probe.value) };
  };
  // The root is a guess. If a neighbour with another name can be reached too, the guess was wrong.
  const counter = beside(({ name }) => posix.join(root, "..", name));
  return { ...beside(({ name }) => `${root}-${name}`), counter };
}

function climbingProbes(lead: Lead): Probe[] {
  const { flow, roots } = lead;
  const start = neededStart(flow);
  const afterFolder = flow.before === "" || /[/\uFFFC]$/.test(flow.before);
  const climb = (path: string) => `${start ?? ""}${afterFolder && !start ? "" : "/../"}${TO_THE_TOP}${path.slice(1)}`;
  const spellings = [
    takesAbsolutePaths(flow) && start === null && ((path: string) => path),
    hasStep(flow.steps, "replace") && ((path: string) => climb(path).replaceAll("../", "....//")),
    climb,
    hasStep(flow.steps, "decode") && ((path: string) => percentEncoded(climb(path))),
    takesAbsolutePaths(flow) && !!roots[0] && ((path: string) => `${roots[0]}/${TO_THE_TOP}${path.slice(1)}`),
  ];
  return spellings.flatMap((spell) => {
    if (!spell) return [];
    const site = lead.site();
    const probe = decoyIn(lead, site, site.folder);
    return [{ ...probe, value: spell(probe.value) }];
  });
}

export const pathProbes: Builder = (lead) => {
  const wide = lead.roots.find((root) => isWithin(OUTSIDE, root));
  if (wide) return `The server was given ${wide}, so no decoy lies outside its folders.`;
  const roots = lead.roots.slice(0, MOST_ROOTS);
  // Each way in which a root test fails is a finding of its own, and only its own trick confirms it.
  if (/\blink/.test(lead.flaw ?? "")) return roots.flatMap((root) => linkProbes(lead, root));
  if (/\bsibling\b/.test(lead.flaw ?? "")) return roots.map((root) => siblingProbe(lead, root));
  return climbingProbes(lead);
};
