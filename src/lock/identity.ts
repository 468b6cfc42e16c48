// Names the code that a launch line leads to, in the lock's terms.
import path from "node:path";
import type { LaunchedCode } from "../model/client-config.ts";
import type { LockedCode } from "../model/lock.ts";
import { isGitTarget } from "../sources/git/spec.ts";
import { peekManifest } from "../sources/projects/manifest.ts";
import { normalName } from "../sources/python/requirement.ts";
import { localPath } from "../sources/targets/local-path.ts";
import { childrenOf, foldersUpFrom, readSavedText, realPathOrNull, statOrNull } from "../util/disk.ts";
import { textAt } from "../util/json.ts";
import { shownTarget } from "../util/messages.ts";

export type Identity = Pick<LockedCode, "kind" | "id">;

/** With no password, query or fragment, where a token may stand. */
export function remoteId(url: string): string {
  if (!URL.canParse(url)) return url.replace(/\/\/[^/]*@/, "//").replace(/[?#].*/s, "");
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/$/, "");
}

/** A local `id` is a real, absolute path here. Null where the line leads to no code. */
export function identityOf(code: LaunchedCode): Identity | null {
  if (code.kind === "unknown") return null;
  if (code.kind === "remote") return { kind: "remote", id: remoteId(code.url.text) };
  if (code.kind === "image") return { kind: "image", id: code.name };
  if (code.kind === "local") return { kind: "local", id: realPathOrNull(code.target) ?? code.target };
  const kind = (["npm", "pypi", "go"] as const).find((it) => code.target.startsWith(`${it}:`));
  if (!kind) return { kind: "git", id: shownTarget(code.target) };
  return { kind, id: kind === "pypi" ? normalName(code.name) : code.name };
}

/** The npm package or installed Python distribution that a file belongs to, by its own word. */
export function packageAround(file: string): { name: string; version: string | null } | null {
  for (const folder of foldersUpFrom(statOrNull(file)?.isDirectory() ? file : path.dirname(file))) {
    const found = distributionIn(folder, file);
    if (found) return found;
    const manifest = /\.py$/.test(file) ? null : peekManifest(folder);
    const name = textAt(manifest, "name");
    if (name) return { name, version: textAt(manifest, "version") };
  }
  return null;
}

function distributionIn(site: string, file: string): { name: string; version: string } | null {
  if (!/^(site|dist)-packages$/.test(path.basename(site))) return null;
  const line = `\n${path.relative(site, file).replaceAll("\\", "/")},`;
  for (const child of childrenOf(site)) {
    const [, name, version] = /^(.+)-([^-]+)\.dist-info$/.exec(child.name) ?? [];
    if (name && version && `\n${readSavedText(path.join(site, child.name), "RECORD")}`.includes(line))
      return { name: normalName(name), version };
  }
  return null;
}

/** The same, for a target as `review` takes it. */
export function identityOfTarget(target: string, cwd: string): Identity {
  const [, kind, name = ""] = /^(npm|pypi|go):\s*(@?[^@=<>!~[\s]+)/.exec(target) ?? [];
  if (kind === "npm" || kind === "go") return { kind, id: name };
  if (kind === "pypi") return { kind, id: normalName(name) };
  if (isGitTarget(target)) return { kind: "git", id: shownTarget(target) };
  if (/^https?:\/\//i.test(target)) return { kind: "remote", id: remoteId(target) };
  const file = localPath(target, cwd);
  return { kind: "local", id: realPathOrNull(file) ?? file };
}
