// One module on one proxy.
import compare from "semver/functions/compare.js";
import valid from "semver/functions/valid.js";
import { TargetError } from "../../model/errors.ts";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { decodeText } from "../../util/encoding.ts";
import { parseOrNull, textAt } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { get } from "../net/get.ts";
import { type Advice, isMissing } from "../net/request-error.ts";
import { parseGoMod } from "./go-mod.ts";
import { escaped, isModuleVersion } from "./module-path.ts";

export const ADVICE: Advice = {
  noun: "module proxy",
  missing: "Check the path and the version, or give its proxy with --go-proxy.",
  refused: "Check the login in the proxy's address, or in your .netrc.",
  untrusted: "Set SSL_CERT_FILE to your network's certificates.",
  tool: "Go",
};

const isVersion = (text: string) => isModuleVersion(text) && valid(text) !== null;

export class ProxiedModule {
  constructor(
    readonly base: URL,
    readonly module: string,
    /** What the user asked for, in an error. */
    private readonly label: string,
    private readonly signal: AbortSignal,
  ) {}

  /** `wanted` is `latest`, a version, the start of one, a branch or a commit. */
  async resolve(wanted: string): Promise<string> {
    if (wanted !== "latest" && !/^v\d+(\.\d+)?$/.test(wanted)) return this.#info(`@v/${escaped(wanted)}.info`);
    const listed = (await this.versions()).reverse();
    const goMod = listed[0]
      ? await this.goMod(listed[0]).catch((error) => (isMissing(error) ? "" : Promise.reject(error)))
      : "";
    const best = listed
      .filter((version) => wanted === "latest" || version.startsWith(`${wanted}.`))
      .find((version) => !isRetracted(goMod, version));
    return best ?? this.#info(wanted === "latest" ? "@latest" : `@v/${wanted}.info`);
  }

  /** When a version was made and from which commit, as far as the proxy says. */
  async origin(version: string): Promise<{ time: string | null; commit: string | null }> {
    const info = parseOrNull(await this.#text(`@v/${escaped(version)}.info`));
    return { time: textAt(info, "Time"), commit: textAt(info, "Origin", "Hash") };
  }

  /** Oldest first, the retracted ones too. */
  async versions(): Promise<string[]> {
    const lines = (await this.#text("@v/list")).split("\n").map((line) => line.trim().split(/\s/)[0] ?? "");
    return lines.filter(isVersion).sort((a, b) => rank(a) - rank(b) || compare(a, b));
  }

  goMod(version: string): Promise<string> {
    return this.#text(`@v/${escaped(version)}.mod`);
  }

  zip(version: string): Promise<Buffer> {
    return this.#get(`@v/${escaped(version)}.zip`, SOURCE_LIMITS.archiveBytes);
  }

  async #info(file: string): Promise<string> {
    const version = textAt(parseOrNull(await this.#text(file)), "Version");
    if (version && isModuleVersion(version)) return version;
    throw new TargetError(`${shown(this.base.host)} did not answer as a Go module proxy does. Check go env GOPROXY.`);
  }

  async #text(file: string): Promise<string> {
    return decodeText(await this.#get(file, SOURCE_LIMITS.manifestBytes));
  }

  async #get(file: string, mostBytes: number): Promise<Buffer> {
    const { base, label, signal } = this;
    const url = new URL(`./${escaped(this.module)}/${file}`, base);
    return (await get({ base, url, label, signal, mostBytes, headers: {}, advice: ADVICE })).body;
  }
}

/** Releases before pre-releases, and both before tags from the time when the project had no go.mod. */
const rank = (version: string) => (version.endsWith("+incompatible") ? 0 : 2) + Number(!version.includes("-"));

/** `goMod` is that of the module's latest version. */
export function isRetracted(goMod: string, version: string): boolean {
  const ranges = isVersion(version) ? parseGoMod(goMod).retracts.filter((range) => range.every(isVersion)) : [];
  return ranges.some(([low, high]) => compare(low, version) <= 0 && compare(version, high) <= 0);
}
