import { TargetError } from "../../model/errors.ts";
import { percentDecoded, shown, shownTarget } from "../../util/messages.ts";

export interface GitSpec {
  /** As git takes it. It may hold a token. */
  url: string;
  ref: string | null;
  /** Relative, with `/`; "" for the whole repository. */
  folder: string;
  /** From a web link, where only the repository knows at which slash the ref ends and the folder starts. */
  refAndFolder?: string;
}

export const HOSTS: Record<string, string> = {
  github: "github.com",
  gitlab: "gitlab.com",
  bitbucket: "bitbucket.org",
  codeberg: "codeberg.org",
};
const SCP_LIKE = /^\w[\w.-]*@\w[\w.-]*:(?!:)/;

/** A plain web address counts only where it is clearly a repository's: it may as well be a running server's. */
export function isGitTarget(target: string): boolean {
  if (/^(git\+\w+|git|ssh):\/\//i.test(target) || SCP_LIKE.test(target)) return true;
  if (Object.hasOwn(HOSTS, target.split(":")[0] ?? "") && target.includes(":")) return true;
  if (!/^(https?|file):\/\//i.test(target) || !URL.canParse(target)) return false;
  const { hostname, pathname } = new URL(target);
  return Object.values(HOSTS).includes(hostname.replace(/^www\./, "")) || /\.git(\/?$|@)/.test(pathname);
}

/** `URL#ref:folder`, pip's `git+URL@ref#subdirectory=folder`, `github:owner/name#ref`, or a link to a tree or a file. */
export function parseGitSpec(target: string): GitSpec {
  const wrong = (problem: string) =>
    new TargetError(`${shown(shownTarget(target))} ${problem}. Write git+https://host/repository#ref:folder.`);
  const [address = "", fragment = ""] = target
    .trim()
    .replace(/^git\+/i, "")
    .split(/#(.*)/s);
  const full = address.replace(/^(\w+):(?!\/\/)/, (whole, name) =>
    Object.hasOwn(HOSTS, name) ? `https://${HOSTS[name]}/` : whole,
  );
  const origin =
    /^(?:(?:https?|ssh|git):\/\/(?:[^/\s-][^/\s]*@)?[\w[][^/\s@]*|file:\/\/)(?=\/)/i.exec(full)?.[0] ??
    SCP_LIKE.exec(full)?.[0];
  const rest = full.slice(origin?.length).replace(/\?.*/s, "");
  if (!origin || /^\/?(-|$)/.test(rest) || /\p{Cc}/u.test(full)) throw wrong("is not the address of a repository");

  const isForge = /^https?:/i.test(origin) && !/^git\+/i.test(target);
  const link = isForge
    ? /^(\/.+?\/.+?)(?:\/-)?\/(?:tree|blob|commit|releases\/tag|src(?:\/branch|\/tag|\/commit)?)\/(.+)$/.exec(rest)
    : null;
  const [, repository = rest, pinned] = link ? [null, link[1]] : (/^(.*[^/])@([^@]+)$/.exec(rest) ?? []);
  const options = fragment.includes("=") ? new URLSearchParams(fragment) : null;
  const [named, inner] = options || link ? [] : fragment.split(/:(.*)/s);
  const ref = named || pinned || null;
  const folder = options?.get("subdirectory") ?? inner ?? "";
  const refAndFolder = link?.[2] && percentDecoded(link[2]).replace(/\/$/, "");
  if (ref !== null && !isRef(ref)) throw wrong("names no valid branch, tag or commit");
  if ([folder, refAndFolder ?? ""].some((it) => it.split(/[\\/]/).includes("..")))
    throw wrong("names a folder outside it");
  const url = origin + repository.replace(/\/$/, "");
  return { url, ref, folder: folder.replace(/^\.?\/|\/$/g, ""), ...(refAndFolder && { refAndFolder }) };
}

/** Nothing that git could take for an option or a refspec. */
function isRef(text: string): boolean {
  return text.length <= 256 && !/^[-+]|\.\.|@\{|[\s~^:?*[\\\p{Cc}]/u.test(text);
}
