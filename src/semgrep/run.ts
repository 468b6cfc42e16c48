import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { counted, listed } from "../checks/wording.ts";
import { ConfigError } from "../model/errors.ts";
import type { NotChecked } from "../model/package.ts";
import type { ScannerRun } from "../model/review.ts";
import type { SemgrepOptions } from "../review/options.ts";
import type { Source } from "../sources/source.ts";
import { fileProblem, shown } from "../util/messages.ts";
import { readOutput, type SemgrepResult } from "./output.ts";
import { findProgram, type Outcome, runProgram, trustedFolders } from "./program.ts";

export interface SemgrepPass {
  run: ScannerRun;
  results: SemgrepResult[];
  notChecked: NotChecked[];
}

const FLAGS = [
  "scan",
  "--json",
  "--quiet",
  "--metrics=off",
  "--disable-version-check",
  "--oss-only",
  "--disable-nosem",
  "--no-git-ignore",
  "--no-rewrite-rule-ids",
  "--max-target-bytes=0",
];
const FETCHED = /^([prs]\/|https?:\/\/)/;
const STEERS_SEMGREP = /(^|\/)\.(semgrepignore|gitignore|git|hg|svn)(\/|$)/i;

/** Refuses rules that cannot be had, and returns the function that scans these files of a package. */
export function prepareSemgrep(options: SemgrepOptions, cwd: string, offline: boolean) {
  const configs = options.rules.map((rules) => `--config=${locateRules(rules, cwd, offline)}`);
  const failed = (problem: string): SemgrepPass => {
    const detail = `Semgrep ${problem}.`;
    const run = { name: "semgrep", version: null, rules: options.rules, status: "failed", detail } as const;
    return { run, results: [], notChecked: [{ what: "your Semgrep rules", why: detail }] };
  };

  return async ({ package: { root }, projectRoot }: Source, files: string[]): Promise<SemgrepPass> => {
    const folders = trustedFolders(process.env.PATH ?? "", projectRoot);
    const program = options.program ? path.resolve(cwd, options.program) : findProgram("semgrep", folders);
    if (!program)
      return failed("was not found on PATH, outside the target. Install it, or set MCPASSAY_SEMGREP to its path");

    let scratch: string | undefined;
    try {
      scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-semgrep-")));
      const copy = copyForSemgrep(root, files, scratch);
      const env = environment([path.dirname(program), ...folders], scratch);
      const timeLimitSeconds = options.timeLimitSeconds ?? 600;
      const outcome = await runProgram(program, [...FLAGS, ...configs, "code"], {
        cwd: scratch,
        env,
        timeLimitSeconds,
      });
      if ("failure" in outcome) return failed(outcome.failure);
      const output = readOutput(outcome.stdout, copy);
      if (!output || outcome.code !== 0) return failed(`failed: ${shown(output?.error ?? lastWords(outcome), 300)}`);
      const { version, results, scanned, incomplete } = output;
      const detail = `Semgrep gave ${counted(results.length, "result")} in ${counted(scanned, "file")}.`;
      const why = "Semgrep could not parse all of it, or ran out of time or memory";
      const notChecked = incomplete.length ? [{ what: `your Semgrep rules in ${listed(incomplete)}`, why }] : [];
      return { run: { name: "semgrep", version, rules: options.rules, status: "ran", detail }, results, notChecked };
    } catch (error) {
      return failed(`could not be given a copy of the files in ${shown(os.tmpdir())}: ${fileProblem(error)}`);
    } finally {
      if (scratch) fs.rmSync(scratch, { recursive: true, force: true });
    }
  };
}

function locateRules(rules: string, cwd: string, offline: boolean): string {
  const local = path.resolve(cwd, rules);
  if (rules !== "" && fs.existsSync(local)) return local;
  if (rules === "auto")
    throw new ConfigError("Semgrep's `auto` rules need its metrics on. Name a rule set, such as p/default");
  if (!FETCHED.test(rules)) {
    throw new ConfigError(
      `the Semgrep rules '${shown(rules)}' do not exist. Give a file, a folder, or a rule set such as p/default`,
    );
  }
  if (offline)
    throw new ConfigError(`Semgrep would fetch ${shown(rules)}. With --offline, give a file or folder of rules`);
  return rules;
}

/** Semgrep sees a copy, with no ignore file and no repository, whose settings can name programs for Git to run. */
function copyForSemgrep(root: string, files: string[], scratch: string): string {
  const copy = path.join(scratch, "code");
  fs.mkdirSync(copy);
  // Without one, Semgrep leaves out dist/, build/ and vendor/, which is where a published server lies.
  // Its versions differ in where they look for it.
  for (const folder of [scratch, copy]) fs.writeFileSync(path.join(folder, ".semgrepignore"), "");
  for (const file of files.filter((it) => !STEERS_SEMGREP.test(it))) {
    fs.mkdirSync(path.dirname(path.join(copy, file)), { recursive: true });
    fs.writeFileSync(path.join(copy, file), fs.readFileSync(path.join(root, file)));
  }
  return copy;
}

function environment(folders: string[], scratch: string): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^(SEMGREP_(BASELINE|RULES)|GIT_|PATH$)/i.test(name));
  return {
    ...Object.fromEntries(kept),
    PATH: folders.join(path.delimiter),
    GIT_CEILING_DIRECTORIES: path.dirname(scratch),
    SEMGREP_SEND_METRICS: "off",
    SEMGREP_ENABLE_VERSION_CHECK: "0",
  };
}

function lastWords({ code, stderr }: Exclude<Outcome, { failure: string }>): string {
  const last = stderr.trim().split("\n").at(-1)?.replace(/\.$/, "");
  return last || (code === 0 ? "what it printed is not its JSON report" : `it ended with ${code ?? "a signal"}`);
}
