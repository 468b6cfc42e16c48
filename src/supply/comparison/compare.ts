// A published package against its repository at that version.
import { TargetError } from "../../model/errors.ts";
import type { Package } from "../../model/package.ts";
import { type Comparison, isUnknown, type Release, type Repository, type Unknown } from "../../model/supply.ts";
import { inScratch } from "../../sources/archive/store.ts";
import type { Question } from "../../sources/lookups.ts";
import type { Source } from "../../sources/source.ts";
import { parseOrNull, textAt } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { INSTALL_HOOKS } from "../install/npm-hooks.ts";
import { SUPPLY_LIMITS } from "../limits.ts";
import { DAY_MS, type Lookups } from "../lookups/lookups.ts";
import { addressIn } from "../lookups/services.ts";
import { isOnForge } from "../repository.ts";
import { RemoteCommit } from "./commit.ts";
import { firstDifference, sortFiles } from "./files.ts";

export async function compareWithRepository(
  source: Source,
  named: Repository | null,
  release: Release | null,
  lookups: Lookups,
): Promise<Comparison | Unknown> {
  const provenance =
    typeof release?.provenance === "object" && !isUnknown(release.provenance) ? release.provenance : null;
  const repository = named ?? provenance?.repository;
  if (!repository) return { unknown: "It names no repository." };
  if (!isOnForge(repository))
    return {
      unknown: `Its repository is at ${shown(repository.host)}, and only GitHub, GitLab, Bitbucket and Codeberg are asked.`,
    };
  const mirror = addressIn("MCPASSAY_REPOSITORIES_URL");
  if (isUnknown(mirror)) return mirror;
  const url = new URL(`${mirror?.href ?? "https://"}${repository.host}/${repository.path}.git`);
  const commit = provenance?.commit ?? release?.commit ?? null;
  const question: Question = ["comparison", url.href, source.package.root, commit ?? ""];
  const service = { name: "The repository's host", url, answerMs: SUPPLY_LIMITS.repositoryMs };
  return lookups.ask(service, { question, freshMs: DAY_MS }, (signal) =>
    inScratch((folder) =>
      // What is wrong with one repository is an answer, and is kept like any other.
      compare(source, repository, commit, new RemoteCommit(folder, url.href, signal)).catch((error) =>
        error instanceof TargetError && !signal.aborted ? { unknown: error.message } : Promise.reject(error),
      ),
    ),
  );
}

async function compare(
  { package: pkg, manifest }: Source,
  repository: Repository,
  claimed: string | null,
  remote: RemoteCommit,
): Promise<Comparison> {
  const tags = await remote.tags();
  // A tag comes first: a forge serves a commit by its id even if only a stranger's fork holds it.
  const named = tagsFor(pkg, repository).filter((it) => tags.has(it));
  // In a monorepo, a tag that is only a version may be another package's.
  const isOwn = (it: string) => !claimed || !repository.folder || !/^v?\d/.test(it);
  const tag = named.find((it) => tags.get(it) === claimed) ?? named.find(isOwn);
  const commit = tags.get(tag ?? "") ?? claimed;
  if (!commit) throw new TargetError(`${repository.host}/${repository.path} has no tag for this version.`);
  const { signed, ids } = await remote.open(tag ? `refs/tags/${tag}` : commit, commit);
  const { prefix, same, differing, added, built } = sortFiles(pkg, ids, repository.folder);
  if (prefix === null)
    throw new TargetError(`${repository.host}/${repository.path} holds none of the package's files at that version.`);

  const hooks = INSTALL_HOOKS.filter((hook) => textAt(manifest, "scripts", hook));
  const read = [...(hooks.length > 0 ? ["package.json"] : []), ...differing.slice(0, SUPPLY_LIMITS.comparedBlobs)];
  const texts = await remote.texts(read.flatMap((file) => ids.get(prefix + file) ?? []));
  const theirs = (file: string) => texts.get(ids.get(prefix + file) ?? "") ?? null;
  const changed = differing.flatMap((file) => firstDifference(pkg, file, theirs(file)) ?? []);
  const theirManifest = parseOrNull(theirs("package.json"));
  const addedHooks = hooks.filter(
    (hook) => theirManifest && textAt(theirManifest, "scripts", hook) !== textAt(manifest, "scripts", hook),
  );
  return {
    repository,
    ref: shown(tag ?? commit.slice(0, 12)),
    signed,
    same: same + differing.length - changed.length,
    changed,
    added,
    built,
    addedHooks,
  };
}

/** As release tools write them, the most specific first. */
function tagsFor({ name, version, ecosystem }: Package, { folder }: Repository): string[] {
  const number = version?.replace(/^v|\+incompatible$/g, "") ?? "";
  if (ecosystem === "go") return [folder ? `${folder}/v${number}` : `v${number}`];
  const names = [name, name.split("/").at(-1), folder?.split("/").at(-1), folder].filter(Boolean);
  const starts = names.flatMap((it) => ["@", "@v", "-v", "-", "/v", "/", "=="].map((joint) => it + joint));
  return [...starts, "v", "", "release-", "release/v", "release/"].map((start) => start + number);
}
