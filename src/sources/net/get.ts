// Requests to Python indexes and Go proxies, which may be folders, and which log in alike.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { statOrNull } from "../../util/disk.ts";
import { errorCode, percentDecoded } from "../../util/messages.ts";
import { checkDownloadSize } from "../limits.ts";
import { readSettingsFile } from "../settings-file.ts";
import type { Download, Downloaded } from "./download.ts";
import { RequestError } from "./request-error.ts";

export interface Get extends Omit<Download, "connection" | "silenceMs"> {
  /** The address in the user's settings. Its credentials go to no other origin, and only it can lead to files. */
  base: URL;
  certificates?: string | undefined;
  proxy?: string | undefined;
}

export async function get({ base, certificates, proxy, ...request }: Get): Promise<Downloaded> {
  const url = withoutCredentials(request.url);
  if (url.protocol === "file:" && base.protocol === "file:") return { body: readFile({ ...request, url }), url };
  if (!/^https?:$/.test(url.protocol)) throw new RequestError("EPROTOCOL", base, request.label, request.advice);
  const login = url.origin === base.origin ? loginFor(base) : null;
  const headers = {
    ...request.headers,
    ...(login && { authorization: `Basic ${Buffer.from(login).toString("base64")}` }),
  };
  const authorities = certificates ?? process.env.SSL_CERT_FILE;
  const ca = (authorities && readSettingsFile(authorities, "certificate")) || undefined;
  return (await import("./download.ts")).download({ ...request, url, headers, connection: { ca, proxy } });
}

export function withoutCredentials(url: URL): URL {
  return Object.assign(new URL(url), { username: "", password: "" });
}

/** An address or a folder from the user's settings, ending with a slash. Null where it is neither. */
export function baseAddress(text: string): URL | null {
  const address = path.isAbsolute(text) ? pathToFileURL(text).href : text;
  if (!/^(https?|file):\/\//i.test(address) || !URL.canParse(address)) return null;
  const url = new URL(address);
  if (!url.pathname.endsWith("/")) url.pathname += "/";
  return url;
}

function readFile({ url, label, advice, mostBytes }: Omit<Get, "base">): Buffer {
  const place = fileURLToPath(url);
  const file = url.pathname.endsWith("/") ? path.join(place, "index.html") : place;
  const stats = statOrNull(file);
  if (!stats?.isFile()) throw new RequestError("E404", url, label, advice);
  checkDownloadSize(label, stats.size, mostBytes);
  try {
    return fs.readFileSync(file);
  } catch (error) {
    throw new RequestError(errorCode(error), url, label, advice);
  }
}

/** `user:password`, from the address or else from the user's .netrc. */
function loginFor({ username, password, hostname, host }: URL): string | null {
  if (username || password) return `${percentDecoded(username)}:${percentDecoded(password)}`;
  const file = process.env.NETRC || path.join(os.homedir(), process.platform === "win32" ? "_netrc" : ".netrc");
  const words = (readSettingsFile(file, "login") ?? "").replace(/^[ \t]*#.*/gm, "").match(/"[^"]*"|\S+/g) ?? [];
  const entries: Map<string, string>[] = [];
  for (let i = 0; i < words.length && words[i] !== "default"; i += 2) {
    if (words[i] === "machine") entries.push(new Map());
    entries.at(-1)?.set(words[i] ?? "", (words[i + 1] ?? "").replace(/^"(.*)"$/, "$1"));
  }
  const entry = entries.find((it) => [hostname, host].includes(it.get("machine") ?? ""));
  return entry ? `${entry.get("login") ?? ""}:${entry.get("password") ?? ""}` : null;
}
