import { spawn } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { statOrNull } from "../../util/disk.ts";
import { percentDecoded, shown, shownTarget } from "../../util/messages.ts";
import { checkDownloadSize } from "../limits.ts";
import { environmentWith, findProgram } from "../programs.ts";

const TIME_LIMIT_MS = 10 * 60 * 1000;
const SIZE_CHECK_MS = 500;

const SETTINGS = [
  `core.hooksPath=${os.devNull}`,
  "core.fsmonitor=false",
  "gc.auto=0",
  "maintenance.auto=false",
  // Always one pack, whose growth can be watched.
  "fetch.unpackLimit=1",
];

/** Set by git for its hooks and aliases, from which mcpassay may be run. */
const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|SHALLOW_FILE|DEFAULT_HASH)$/;

/** The user's git, with their logins and proxies, in a bare repository of ours. Nothing is ever checked out. */
export class Git {
  constructor(
    private readonly folder: string,
    private readonly url: string,
    private readonly signal: AbortSignal,
    private readonly variables: Record<string, string> = {},
  ) {}

  get label(): string {
    return shown(shownTarget(this.url));
  }

  run(args: string[], input = "", mostBytes: number = SOURCE_LIMITS.metadataBytes): Promise<Buffer> {
    const program = findProgram("git");
    if (!program)
      throw new TargetError(`${this.label} needs git, which is not on the PATH. Install it, or review an archive.`);
    const options = { cwd: this.folder, env: this.#environment(), timeout: TIME_LIMIT_MS, signal: this.signal };
    const child = spawn(program, [...SETTINGS.flatMap((it) => ["-c", it]), ...args], options);
    const chunks: Buffer[] = [];
    let bytes = 0;
    let complaints = "";
    let watch: NodeJS.Timeout | undefined;
    return new Promise<Buffer>((resolve, reject) => {
      const holdTo = (size: number, limit: number) => {
        try {
          checkDownloadSize(this.label, size, limit);
        } catch (error) {
          child.kill();
          reject(error);
        }
      };
      watch = setInterval(() => holdTo(this.#fetchedBytes(), SOURCE_LIMITS.archiveBytes), SIZE_CHECK_MS);
      child.stdout.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        bytes += chunk.length;
        holdTo(bytes, mostBytes);
      });
      child.stderr.on("data", (chunk) => (complaints = (complaints + chunk).slice(-4096)));
      child.on("error", () => {
        // A helper of git's may outlive it, and its pipes would keep this process alive.
        for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
        reject(this.#failure("it could not be run"));
      });
      child.on("close", (code) => (code === 0 ? resolve(Buffer.concat(chunks)) : reject(this.#failure(complaints))));
      child.stdin.on("error", () => {}).end(input);
    }).finally(() => clearInterval(watch));
  }

  #environment(): NodeJS.ProcessEnv {
    const inherited = Object.entries(environmentWith({})).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
    return {
      GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file",
      ...Object.fromEntries(inherited),
      GIT_DIR: this.folder,
      GIT_TERMINAL_PROMPT: "0",
      GIT_NO_LAZY_FETCH: "1",
      GIT_NO_REPLACE_OBJECTS: "1",
      LC_ALL: "C",
      ...this.variables,
    };
  }

  #fetchedBytes(): number {
    const packs = path.join(this.folder, "objects", "pack");
    const names = statOrNull(packs) ? fs.readdirSync(packs) : [];
    return names.reduce((sum, name) => sum + (statOrNull(path.join(packs, name))?.size ?? 0), 0);
  }

  #failure(complaints: string): TargetError {
    const lines = complaints.split("\n").filter((line) => line.trim() && !/^(warning|hint|remote):/i.test(line));
    let reason = (lines[0] ?? "it did not finish")
      .replace(/^(fatal|error): /, "")
      .replace(/\w+:\/\/[^\s']+/g, shownTarget);
    const login = /^https?:\/\/([^/]*)@/i.exec(this.url)?.[1]?.split(":").filter(Boolean) ?? [];
    for (const secret of login.flatMap((it) => [it, percentDecoded(it)])) reason = reason.replaceAll(secret, "…");
    const advice = "Check the address, and that git clone can reach it without asking for a password.";
    return new TargetError(`git could not fetch ${this.label}: ${shown(reason.trim().replace(/\.$/, ""))}. ${advice}`);
  }
}
