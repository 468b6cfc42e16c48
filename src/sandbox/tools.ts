// The programs that a sandbox is made of, and what to tell a user whose machine cannot make one.
import { findProgram } from "../sources/programs.ts";
import { procText } from "../util/proc.ts";
import { type Architecture, isSupported } from "./seccomp.ts";
import { SYSTEM_PATH } from "./system.ts";
import { SandboxError } from "./types.ts";

export type Purpose = "watch" | "confine";

export interface Tools {
  architecture: Architecture;
  bwrap: string;
  /** Both are needed only to watch. */
  strace: string;
  prlimit: string;
  ip: string | undefined;
}

export class Unavailable extends SandboxError {
  readonly why: string;
  readonly remedy: string;

  constructor(why: string, remedy: string) {
    super(`${why} ${remedy}`);
    this.why = why;
    this.remedy = remedy;
  }
}

const THIS_MACHINE = {
  platform: process.platform as string,
  arch: process.arch as string,
  find: (name: string) => findProgram(name, { PATH: SYSTEM_PATH.join(":") }) ?? findProgram(name),
};

export function findTools(purpose: Purpose, { platform, arch, find } = THIS_MACHINE): Tools {
  if (platform !== "linux") {
    const place = platform === "win32" ? "WSL 2" : "a Linux container or virtual machine";
    throw new Unavailable("The sandbox needs Linux.", `Run mcpassay in ${place}.`);
  }
  if (!isSupported(arch)) {
    throw new Unavailable(`The sandbox has no system call filter for ${arch}.`, "Run mcpassay on x64 or arm64.");
  }
  const missing: string[] = [];
  const need = (name: string, debianPackage: string) => {
    const program = find(name);
    if (!program) missing.push(debianPackage);
    return program ?? name;
  };
  const bwrap = need("bwrap", "bubblewrap");
  const [strace, prlimit] = purpose === "watch" ? [need("strace", "strace"), need("prlimit", "util-linux")] : ["", ""];
  if (missing.length > 0) {
    throw new Unavailable(
      `The sandbox needs ${missing.join(" and ")}.`,
      `Install ${missing.length > 1 ? "them" : "it"} (on Debian or Ubuntu: sudo apt-get install ${missing.join(" ")}).`,
    );
  }
  return { architecture: arch, bwrap, strace, prlimit, ip: find("ip") };
}

const kernelSetting = (name: string): string | null => procText(`/proc/sys/${name.replace(".", "/")}`).trim() || null;

const FORBIDDING = [
  ["kernel.apparmor_restrict_unprivileged_userns", "1", "0", "AppArmor forbids user namespaces here"],
  ["kernel.unprivileged_userns_clone", "0", "1", "User namespaces are turned off"],
  ["user.max_user_namespaces", "0", "10000", "User namespaces are turned off"],
] as const;

/** From what bubblewrap or strace printed when a sandbox failed to start. */
export function explainFailure(stderr: string, setting = kernelSetting): Unavailable {
  const said = stderr.trim().split("\n").at(-1)?.slice(0, 200) || "no message";
  if (/unknown option|unrecognized option|invalid option/i.test(stderr)) {
    return new Unavailable(
      `The sandbox's tools are too old (${said}).`,
      "Install bubblewrap 0.8 and strace 5.10, or later.",
    );
  }
  if (/ptrace/i.test(stderr)) {
    return new Unavailable(
      `strace may not trace here (${said}).`,
      "Set kernel.yama.ptrace_scope to 1 or less, and do not run mcpassay under a debugger.",
    );
  }
  if (!/namespace|[ug]id.map|RTM_NEW|not permitted/i.test(stderr)) {
    return new Unavailable(`The sandbox did not start (${said}).`, "See docs/sandbox.md for what it needs.");
  }
  for (const [name, forbids, allows, why] of FORBIDDING) {
    if (setting(name) !== forbids) continue;
    return new Unavailable(`${why}, and the sandbox needs them.`, `Allow them with: sudo sysctl ${name}=${allows}`);
  }
  return new Unavailable(
    `This machine does not let bubblewrap make a sandbox (${said}).`,
    "A Docker container needs --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined.",
  );
}
