import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import fs from "node:fs";
import { getAgent } from "@npmcli/agent";
import registryFetch from "npm-registry-fetch";
import { TargetError } from "../../model/errors.ts";
import { megabytes } from "../../model/source-limits.ts";
import { VERSION } from "../../model/version.ts";
import { LimitError } from "../limits.ts";
import { errorCode, fileProblem, shown } from "../messages.ts";
import { type NpmSettings, pathSetting, textSetting } from "./settings.ts";

export interface RegistryRequest {
  url: URL;
  registry: URL;
  settings: NpmSettings;
  /** Names what is asked for, in an error. */
  label: string;
  accept: string;
  mostBytes: number;
  signal: AbortSignal;
}

/** How long a registry may stay silent, unless the user's `fetch-timeout` says otherwise. */
const SILENCE_MS = 20_000;

/** One GET with npm's own handling of credentials, proxies and certificates. */
export async function download(request: RegistryRequest): Promise<Buffer> {
  const silenceMs = Number(request.settings["fetch-timeout"]) || SILENCE_MS;
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), silenceMs);
  const stop = () => silence.abort();
  request.signal.addEventListener("abort", stop);
  try {
    request.signal.throwIfAborted();
    const connection = connectionOptions(request.settings);
    const response = await registryFetch(request.url.href, {
      ...connection,
      agent: agentFor(request, connection),
      registry: request.registry.href,
      headers: { accept: request.accept },
      userAgent: `mcpassay/${VERSION}`,
      retry: { retries: 1, minTimeout: 200 },
      timeout: silenceMs,
      signal: silence.signal,
    } as registryFetch.Options);
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response.body as AsyncIterable<Buffer>) {
      timer.refresh();
      chunks.push(chunk);
      bytes += chunk.length;
      if (Math.max(bytes, Number(response.headers.get("content-length"))) > request.mostBytes) {
        throw new LimitError(request.label, `is larger than the limit of ${megabytes(request.mostBytes)} a download`);
      }
    }
    return Buffer.concat(chunks);
  } catch (error) {
    if (error instanceof TargetError) throw error;
    throw new TargetError(explain(silence.signal.aborted ? "ETIMEDOUT" : errorCode(error), request));
  } finally {
    clearTimeout(timer);
    request.signal.removeEventListener("abort", stop);
  }
}

const agentIds = new WeakMap<AbortSignal, string>();

/**
 * An agent whose sockets end with the request's signal. Aborting a request alone leaves a socket that is still
 * connecting, and behind a firewall that drops packets it would keep the process alive for minutes.
 */
function agentFor({ url, signal }: RegistryRequest, connection: Record<string, unknown>) {
  const id = agentIds.get(signal) ?? randomUUID();
  agentIds.set(signal, id);
  setMaxListeners(0, signal);
  const { proxy, noProxy, localAddress, ca, strictSSL } = connection;
  // The library shares agents by a key that takes in `timeouts` but not `signal`.
  return getAgent(url.href, {
    proxy,
    noProxy,
    localAddress,
    ca,
    rejectUnauthorized: strictSSL,
    signal,
    timeouts: { id },
  });
}

function connectionOptions(settings: NpmSettings): Record<string, unknown> {
  return {
    ...Object.fromEntries(Object.entries(settings).filter(([key]) => key.startsWith("//"))),
    proxy: textSetting(settings, "https-proxy") ?? textSetting(settings, "proxy"),
    noProxy: textSetting(settings, "noproxy"),
    localAddress: textSetting(settings, "local-address"),
    strictSSL: String(settings["strict-ssl"]) !== "false",
    ca: readCertificates(pathSetting(settings, "cafile")) ?? (settings.ca || undefined),
    cert: textSetting(settings, "cert"),
    key: textSetting(settings, "key"),
  };
}

function readCertificates(file: string | undefined): string | undefined {
  try {
    return file && fs.readFileSync(file, "utf8");
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined; // As npm does.
    throw new TargetError(`The cafile in your npm settings cannot be read: ${fileProblem(error)}. Check ${file}.`);
  }
}

/** Built from the error's code and the host alone: a library's message may quote an address with its password. */
function explain(code: string, { url, label }: RegistryRequest): string {
  const registry = `registry at ${shown(url.host)}`;
  if (code === "E404")
    return `The ${registry} does not have ${label}. Check the name, or run npm login if it is private.`;
  if (/^(E401|E403|EOTP|EAUTH)/.test(code)) {
    return `The ${registry} refused access to ${label}. Run npm login, or check the token in your .npmrc.`;
  }
  if (/^E\d{3}$/.test(code)) return `The ${registry} answered ${code.slice(1)} for ${label}. Try again later.`;
  if (/CERT|SSL|TLS|SIGNATURE/.test(code)) {
    return `The ${registry} could not be trusted (${code}). Set cafile in your .npmrc to your network's certificates.`;
  }
  const problem = /TIME/.test(code) ? "did not answer in time" : `could not be reached or broke off (${shown(code)})`;
  return `The ${registry} ${problem}, so ${label} was not fetched. Check your network and npm settings, or use --offline.`;
}
