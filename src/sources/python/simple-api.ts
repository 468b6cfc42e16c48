// A project's page on an index, in JSON (PEP 691) or HTML (PEP 503).

import { at, parseOrNull, textAt } from "../../util/json.ts";
import { percentDecoded } from "../../util/messages.ts";
import type { ArchiveDigest } from "../archive/stored.ts";
import { withoutCredentials } from "../net/get.ts";
import { isVersion, normalName } from "./requirement.ts";

export interface IndexFile {
  name: string;
  version: string;
  url: string;
  digest: ArchiveDigest | null;
  yanked: boolean;
  size?: number | undefined;
  uploaded?: string | undefined;
  /** Whether the index holds an attestation of it (PEP 740). Absent where it does not say. */
  attested?: boolean | undefined;
}

export const SIMPLE_API =
  "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1";

const STRONGEST_FIRST = ["sha256", "sha512", "sha384", "sha1"] as const;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** The wheels and source distributions of a project. Null where the text is no such page. */
export function filesOnPage(text: string, page: URL, project: string): IndexFile[] | null {
  const listed = text.trimStart().startsWith("{") ? at(parseOrNull(text), "files") : linksIn(text);
  return Array.isArray(listed) ? listed.flatMap((file) => toFile(file, page, project) ?? []) : null;
}

/** `active`, `archived`, `deprecated` or `quarantined` (PEP 792). */
export function statusOnPage(text: string): string | undefined {
  return (/"project-status"\s*:\s*\{[^{}]{0,2000}?"status"\s*:\s*"(\w+)"/.exec(text) ??
    /name="pypi:project-status"\s+content="(\w+)"/.exec(text))?.[1];
}

/** In the form that the JSON has. */
function linksIn(html: string): unknown[] | null {
  if (!html.includes("<")) return null;
  return [...html.matchAll(/<a\s((?:"[^"]*"|'[^']*'|[^"'<>])*)>/gi)].map(([, inside = ""]) => {
    const pairs = [...inside.matchAll(/([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?/g)];
    const attributes = new Map(pairs.map(([, name = "", ...values]) => [name.toLowerCase(), values.join("")]));
    const [url, fragment] = unescaped(attributes.get("href") ?? "").split("#");
    const hashes = Object.fromEntries(new URLSearchParams(fragment));
    return { url, hashes, yanked: attributes.has("data-yanked"), provenance: attributes.get("data-provenance") };
  });
}

function unescaped(text: string): string {
  return text.replace(/&(?:(amp|lt|gt|quot|apos)|#(x[0-7]?[0-9a-f]|\d{1,3}));/gi, (whole, name, code) =>
    name ? (ENTITIES[name] ?? whole) : String.fromCharCode(Number(`0${code}`)),
  );
}

function toFile(file: unknown, page: URL, project: string): IndexFile | null {
  const address = textAt(file, "url");
  const written = address && URL.parse(address, page.href);
  if (!written) return null;
  // A page may list tens of thousands of files, and each change of a URL parses it again.
  const url = written.username || written.password ? withoutCredentials(written) : written;
  const name = textAt(file, "filename") ?? percentDecoded(url.pathname.split("/").at(-1) ?? "");
  const version = versionOf(name, project);
  const algorithm = STRONGEST_FIRST.find((it) => textAt(file, "hashes", it));
  const digest = algorithm ? { algorithm, hex: textAt(file, "hashes", algorithm)?.toLowerCase() ?? "" } : null;
  const size = Number(at(file, "size")) || undefined;
  const uploaded = textAt(file, "upload-time") ?? undefined;
  const attested = at(file, "provenance") === undefined ? undefined : Boolean(at(file, "provenance"));
  return version
    ? { name, version, url: url.href, digest, yanked: Boolean(at(file, "yanked")), size, uploaded, attested }
    : null;
}

function versionOf(name: string, project: string): string | null {
  const stem = name.length < 300 ? /^(.+)\.(whl|tar\.gz|tgz|zip)$/.exec(name)?.[1] : undefined;
  const parts = stem?.split("-") ?? [];
  // Old source distributions keep the hyphens in their names.
  const split = parts.findIndex((_, i) => i > 0 && normalName(parts.slice(0, i).join("-")) === project);
  const version = name.endsWith(".whl") ? parts[split] : parts.slice(split).join("-");
  return split > 0 && version && isVersion(version) ? version : null;
}
