import type { Repository } from "../model/supply.ts";
import { HOSTS } from "../sources/git/spec.ts";

const SEGMENT = /^\w[\w.-]{0,99}$/;
const NOT_AN_OWNER = /^(sponsors|orgs|users|marketplace|apps|topics)$/;

/**
 * The repository at an address in a manifest, in any of the forms that npm takes. Only a host and two plain names
 * are kept, so that the address can choose no transport, port, login or option.
 */
export function parseRepository(address: string, folder: string | null = null): Repository | null {
  const text = address
    .trim()
    .slice(0, 500)
    .replace(/^git\+/i, "");
  const [, shorthand = "github", named] = /^(?:(\w+):)?([\w-]+\/[\w.-]+)(?:#.*)?$/.exec(text) ?? [];
  const [, written, rest] = /^(?:[a-z]+:\/\/)?(?:[^/@]*@)?([a-z\d][a-z\d.-]*)[:/]([^?#]+)/i.exec(text) ?? [];
  const host =
    named && Object.hasOwn(HOSTS, shorthand) ? HOSTS[shorthand] : written?.toLowerCase().replace(/^www\./, "");
  const [owner = "", file = "", ...more] = (named ?? rest ?? "").split("/");
  const name = file.replace(/\.git$|(?:\.git)?@.*/, "");
  if (!host?.includes(".") || !SEGMENT.test(owner) || !SEGMENT.test(name) || NOT_AN_OWNER.test(owner)) return null;
  const linked = /^(?:-\/)?(?:tree|blob)\/[^/]+\/(.+)/.exec(more.join("/"))?.[1];
  return { host, path: `${owner}/${name}`, folder: (folder ?? linked)?.replace(/^\.?\/|\/$/g, "") || null };
}

/** The only hosts that are ever asked for a repository that a package names. */
export const isOnForge = ({ host }: Repository) => Object.values(HOSTS).includes(host);

/** A Go module's path is its repository's address, and the folder in it. */
export function repositoryOfModule(module: string): Repository | null {
  const folder = module.split("/").slice(3).join("/");
  return parseRepository(`https://${module}`, folder.replace(/(^|\/)v\d+$/, ""));
}
