import { TargetError } from "../../model/errors.ts";
import { textAt } from "../../util/json.ts";
import { shown, shownTarget } from "../../util/messages.ts";
import { inScratch, store } from "../archive/store.ts";
import { findStored, type Stored } from "../archive/stored.ts";
import type { ClientOptions } from "../clients.ts";
import { LimitError } from "../limits.ts";
import { type Question, recall, remember } from "../lookups.ts";
import { Git } from "./run.ts";
import type { GitSpec } from "./spec.ts";
import { treeArchive } from "./tree.ts";

export interface FetchedCommit extends Stored {
  commit: string;
  folder: string;
}

/** `name` is the advertised ref. With none, `commit` is what the user wrote, and may be cut short. */
interface Located {
  name: string | null;
  commit: string;
  folder: string;
}

const isFullCommit = (text: string) => /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
const storedCommit = (commit: string) => findStored({ algorithm: "git", hex: commit });

/** Fetches commits through the cache. */
export class Repositories {
  readonly #options: ClientOptions;
  readonly #closed: AbortSignal;

  constructor(options: ClientOptions, closed: AbortSignal) {
    this.#options = options;
    this.#closed = closed;
  }

  /** Throws `TargetError`. Offline, a branch or tag means what it did at the last lookup. */
  async fetchCommit(spec: GitSpec): Promise<FetchedCommit> {
    const { offline, onProgress } = this.#options;
    const label = shown(shownTarget(spec.url));
    const questionOf = (ref: string | null): Question => [
      "git",
      shownTarget(spec.url),
      spec.refAndFolder ?? "",
      ref ?? "",
    ];
    const saved = offline || isFullCommit(spec.ref ?? "") ? recall(questionOf(spec.ref)) : null;
    const known = textAt(saved, "commit");
    const cached = known && storedCommit(known);
    const folder = (spec.refAndFolder && textAt(saved, "folder")) ?? spec.folder;
    if (known && cached) return { ...cached, commit: known, folder };
    if (offline) throw new TargetError(`${label} is not in the cache at that ref. Run once without --offline.`);

    onProgress(`Fetching ${label}`);
    return inScratch(async (scratch) => {
      const git = new Git(scratch, spec.url, this.#closed);
      const located = locate(spec, await advertised(git, spec.url), label);
      const present = located.name ? storedCommit(located.commit) : null;
      const commit = present ? located.commit : await fetch(git, spec.url, located);
      const stored = await store({ algorithm: "git", hex: commit }, label, () => treeArchive(git, commit));
      for (const ref of [spec.ref, commit]) remember(questionOf(ref), { commit, folder: located.folder });
      return { ...stored, commit, folder: located.folder };
    });
  }
}

/** The commit of each ref, with annotated tags peeled. */
export async function advertised(
  git: Pick<Git, "run">,
  url: string,
  options: string[] = [],
): Promise<Map<string, string>> {
  const listing = await git.run(["ls-remote", ...options, "--", url]);
  const pairs = [...listing.toString().matchAll(/^([0-9a-f]{40,64})\t(\S+?)(?:\^\{\})?$/gm)];
  return new Map(pairs.map(([, commit = "", name = ""]) => [name, commit]));
}

function locate(spec: GitSpec, refs: Map<string, string>, label: string): Located {
  const parts = spec.refAndFolder?.split("/") ?? [];
  const splits = parts.map((_, i) => ({ ref: parts.slice(0, i + 1).join("/"), folder: parts.slice(i + 1).join("/") }));
  const [first = { ref: spec.ref ?? "HEAD", folder: spec.folder }, ...others] = splits;
  // A branch may be named like a commit, to be taken for it.
  for (const { ref, folder } of isFullCommit(first.ref) ? [] : [first, ...others]) {
    const names = [ref, `refs/tags/${ref}`, `refs/heads/${ref}`].filter(
      (it) => /^(HEAD$|refs\/)/.test(it) && refs.has(it),
    );
    if (new Set(names.map((name) => refs.get(name))).size > 1) {
      throw new TargetError(`${label} has both a tag and a branch ${shown(ref)}. Write refs/tags/… or refs/heads/….`);
    }
    const [name] = names;
    if (name) return { name, commit: refs.get(name) ?? "", folder };
  }
  if (/^[0-9a-f]{7,64}$/i.test(first.ref)) return { name: null, commit: first.ref.toLowerCase(), folder: first.folder };
  if (first.ref === "HEAD") throw new TargetError(`${label} has no default branch. Name a branch or tag after #.`);
  throw new TargetError(`${label} has no branch or tag ${shown(first.ref)}. Check it with git ls-remote.`);
}

async function fetch(git: Git, url: string, { name, commit }: Located): Promise<string> {
  await git.run([
    "init",
    "--quiet",
    "--bare",
    "--template=",
    ...(commit.length > 40 ? ["--object-format=sha256"] : []),
  ]);
  const run = (options: string[], refs: string[]) =>
    git.run(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...options, "--", url, ...refs]);
  // Only history can complete a short id, and some servers give nothing less than history.
  const withHistory = () =>
    run([], name ? [name] : ["refs/heads/*:refs/fetched/heads/*", "refs/tags/*:refs/fetched/tags/*"]);
  if (!isFullCommit(commit)) await withHistory();
  else
    await run(["--depth=1"], [name ?? commit]).catch((error) =>
      error instanceof LimitError ? Promise.reject(error) : withHistory(),
    );
  const found = await git.run(["rev-parse", "--verify", "--quiet", `${commit}^{commit}`]).catch(() => {
    throw new TargetError(`${git.label} has no commit ${commit}. Check it, or name a branch or tag.`);
  });
  return found.toString().trim();
}
