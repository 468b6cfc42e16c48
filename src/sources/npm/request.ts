import fs from "node:fs";
import { TargetError } from "../../model/errors.ts";
import { errorCode, fileProblem } from "../../util/messages.ts";
import { type Download, download } from "../net/download.ts";
import type { Advice } from "../net/request-error.ts";
import { type NpmSettings, pathSetting, textSetting } from "./settings.ts";

export interface RegistryRequest extends Pick<Download, "url" | "label" | "mostBytes" | "signal" | "body"> {
  registry: URL;
  settings: NpmSettings;
  accept: string;
}

const ADVICE: Advice = {
  noun: "registry",
  missing: "Check the name, or run npm login if it is private.",
  refused: "Run npm login, or check the token in your .npmrc.",
  untrusted: "Set cafile in your .npmrc to your network's certificates.",
  tool: "npm",
};

export async function askRegistry({ registry, settings, accept, ...request }: RegistryRequest): Promise<Buffer> {
  const connection = { ...connectionOptions(settings), registry: registry.href };
  const silenceMs = Number(settings["fetch-timeout"]);
  return (await download({ ...request, connection, silenceMs, headers: { accept }, advice: ADVICE })).body;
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
