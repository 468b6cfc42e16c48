// From a review and a listing to an entry of the lock.
import path from "node:path";
import { withoutSecrets } from "../checks/secrets.ts";
import { declaredBy, type Snapshot, snapshotOf } from "../diff/snapshot.ts";
import { HOLE } from "../model/evidence.ts";
import { LIST_NAMES } from "../model/live.ts";
import type { Definitions, LockedCode, LockedServer, Part } from "../model/lock.ts";
import type { Examined } from "../review/examined.ts";
import { HOME, WORK } from "../sandbox/places.ts";
import { contentHash } from "../sources/content-hash.ts";
import { normalName } from "../sources/python/requirement.ts";
import { isInside, realPathOrNull, relativeWithSlashes, statOrNull } from "../util/disk.ts";
import { accessOf } from "./access/access.ts";
import { onlyAsksGit } from "./access/git.ts";
import { byText, sortedSet } from "./canonical.ts";
import { canonicalDefinitions, canonicalList, idOf } from "./definitions.ts";
import { identityOf, identityOfTarget } from "./identity.ts";
import type { Place } from "./job.ts";
import { lockedLaunch, secretsOf } from "./launch.ts";

const OWN_FILE = /(^|\/)(\.[^/]+\.writing\/[^/]+|[^/]+\.policy\.jsonc|mcpassay\.lock)$/;
const SANDBOX_PATH = new RegExp(`(${HOME}|${WORK})\\b(/given-\\d+/[\\w.-]+)?`, "g");

/** A lock that lies inside the folder that it locks is no part of the code. */
export async function snapshotFor(examined: Examined, lockFile: string): Promise<Snapshot> {
  const { source, review } = examined;
  const own = source?.package.files.filter(
    (file) => !source.published && (OWN_FILE.test(file) || path.join(source.package.root, file) === lockFile),
  );
  const files = source?.package.files.filter((file) => !own?.includes(file)) ?? [];
  const { hash } = review.subject;
  const snapshot = snapshotOf(
    examined,
    source && hash && own?.length ? await contentHash({ ...source.package, files }) : hash,
  );
  const { listed, declared } = snapshot;
  return { ...snapshot, ...withoutSecrets({ listed, declared }, secretsOf(examined.launch)) };
}

export function codeOf(examined: Examined, hash: string | null, { cwd, base }: Place): LockedCode {
  const { review, source, configured } = examined;
  const { version, entry, target, name } = review.subject;
  const launched =
    configured &&
    (configured.line?.code ?? (configured.url && { kind: "remote" as const, url: { ...configured.url, from: 0 } }));
  const identity = configured ? launched && identityOf(launched) : identityOfTarget(target, cwd);
  const pkg = hash === null || source?.package.entry || source?.known ? null : source?.package;
  const rest = {
    package: pkg ? (pkg.ecosystem === "pypi" ? normalName(pkg.name) : pkg.name) : null,
    version,
    hash,
    entry,
  };
  if (!identity) return { kind: "command", id: configured?.runs ?? name, ...rest };
  if (identity.kind !== "local") return { ...identity, ...rest };
  // A repository's members each have a folder of their own.
  const file = (statOrNull(identity.id)?.isDirectory() && pkg?.root) || identity.id;
  const folder = realPathOrNull(base) ?? base;
  const travelsWithLock = [folder, file, realPathOrNull(cwd) ?? cwd].some(
    (it) => isInside(it, file) && isInside(it, folder),
  );
  return { kind: "local", id: travelsWithLock ? relativeWithSlashes(folder, file) || "." : file, ...rest };
}

function withTexts<Value>(value: Value, change: (text: string) => string): Value {
  return JSON.parse(JSON.stringify(value), (_, it: unknown) => (typeof it === "string" ? change(it) : it));
}

/** What the code settles, with each description that some setting gives. */
function expectedOf(examined: Examined, isComplete: boolean): Definitions {
  const declared = declaredBy(examined);
  const variants = examined.code.tools.flatMap(({ name, listed, wordings = [] }) =>
    wordings.flatMap(({ kind, text }) => (listed && kind === "variant" ? { name, description: text } : [])),
  );
  const others = isComplete ? [] : [{ name: HOLE, uri: HOLE, uriTemplate: HOLE }];
  const offer = {
    instructions: declared.instructions,
    tools: [...declared.tools, ...variants, ...others],
    prompts: [...declared.prompts, ...others],
    resources: [{ uri: HOLE }],
    resourceTemplates: [...declared.resourceTemplates, ...others],
  };
  return canonicalDefinitions(withTexts(offer, (text) => text.replace(/…|\[masked\]/g, HOLE)));
}

/** A part that was not listed whole, or that names a folder of the sandbox, is left to be pinned on first use. */
function definitionsOf(
  examined: Examined,
  { listed, profile }: Snapshot,
): Pick<LockedServer, "definitions" | "unpinned"> {
  const expected = withoutSecrets(expectedOf(examined, profile.complete), secretsOf(examined.launch));
  const parts: Part[] = ["instructions", ...LIST_NAMES];
  if (!listed) return { definitions: expected, unpinned: parts };
  const definitions = { ...listed };
  const unpinned = parts.filter((part) => {
    if (examined.live?.listing?.incomplete.some(({ list }) => list === part)) {
      Object.assign(definitions, { [part]: expected[part] });
      return true;
    }
    const inCode = new Set(JSON.stringify(expected[part]).match(SANDBOX_PATH));
    const isPlaced = JSON.stringify(listed[part])
      .match(SANDBOX_PATH)
      ?.some((it) => !inCode.has(it));
    if (!isPlaced) return false;
    const open = withTexts(listed[part], (text) => text.replace(SANDBOX_PATH, HOLE));
    Object.assign(definitions, {
      [part]: Array.isArray(open) && part !== "instructions" ? canonicalList(part, open) : open,
    });
    return true;
  });
  return { definitions, unpinned };
}

export function entryOf(examined: Examined, snapshot: Snapshot, place: Place): LockedServer {
  const { review, launch } = examined;
  const { definitions, unpinned } = definitionsOf(examined, snapshot);
  const names = sortedSet(definitions.tools.map((it) => idOf("tools", it) ?? ""));
  const credentials = review.server.credentials.map(({ name, source, service, revoke }) => ({
    name,
    source,
    service,
    revoke,
  }));
  return {
    name: snapshot.name,
    code: codeOf(examined, snapshot.side.hash, place),
    launch: lockedLaunch(launch),
    verdict: review.verdict,
    definitions,
    unpinned,
    tools: review.server.tools
      .filter(({ name }) => names.includes(name))
      .map(({ name, capabilities, coverage }) => ({
        name,
        capabilities: onlyAsksGit(examined, name) ? ["read-only" as const, ...capabilities] : capabilities,
        coverage,
      }))
      .sort((a, b) => byText(a.name, b.name)),
    credentials: credentials.sort((a, b) => byText(a.name, b.name)),
    access: accessOf(
      examined,
      names.map((name) => (name === HOLE ? "*" : name)),
      place,
    ),
    profile: withoutSecrets(snapshot.profile, secretsOf(launch)),
  };
}
