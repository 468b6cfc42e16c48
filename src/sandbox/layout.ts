// Where each file that a command sees comes from. The enclosure stages them, and each cell mounts them from there.
import fs from "node:fs";
import path from "node:path";
import { SCRATCH } from "./enclosure.ts";
import { isWithin } from "./places.ts";
import { hidingArguments, readOnly, runtimeFiles, SYSTEM_PATH, settingsFiles, systemArguments } from "./system.ts";
import type { Tools } from "./tools.ts";
import { type Mount, SandboxError } from "./types.ts";

const STAGE = "/.mounts";

export interface Place extends Required<Mount> {
  /** Its path in the enclosure. */
  staged: string;
  /** Whether that is in the scratch space. */
  isCopied: boolean;
}

export interface Layout {
  /** bubblewrap's arguments. */
  outer: string[];
  inner: string[];
  /** Parents first. A scratch folder is a copy with no source. */
  places: Place[];
  runtimeFiles: string[];
  env: Record<string, string>;
}

export interface LayoutPlan {
  tools: Tools;
  mounts: Mount[];
  runtimes: string[];
  user: { uid: number; gid: number; home: string };
  scratchFolders: string[];
  realNetwork: boolean;
  /** Whether commands run as a user who can read only what everyone can. */
  asStranger?: boolean;
}

function isPublic(file: string): boolean {
  const stat = fs.statSync(file);
  const needed = stat.isDirectory() ? 0o005 : 0o004;
  return (stat.mode & needed) === needed;
}

export function layOut(plan: LayoutPlan): Layout {
  const { tools, mounts, runtimes, user, scratchFolders, realNetwork, asStranger } = plan;
  const missing = mounts.find(({ source }) => !fs.existsSync(source));
  if (missing) throw new SandboxError(`${missing.source} cannot be mounted in the sandbox, since it does not exist.`);
  const interpreters = [...runtimes, process.execPath];
  const needed = runtimeFiles([...interpreters, tools.bwrap, tools.strace, tools.prlimit, tools.ip ?? ""]);
  const given = mounts.map(({ source, target = source, access }) => ({
    source: path.resolve(source),
    target: path.resolve(target),
    access,
  }));
  const isGiven = (file: string) => given.some(({ source, target }) => source === target && isWithin(file, target));
  const places = [
    ...[
      ...new Set([...(isGiven(user.home) ? [] : [user.home]), "/tmp", "/var/tmp", "/dev/shm", ...scratchFolders]),
    ].map((target) => ({
      source: "",
      target,
      access: "copy" as const,
    })),
    ...needed.filter((file) => !isGiven(file)).map((file) => ({ source: file, target: file, access: "read" as const })),
    ...given,
  ]
    .sort((a, b) => a.target.length - b.target.length)
    .map((place, index) => {
      const isClosed = asStranger && place.access === "read" && !isPublic(place.source);
      const isCopied = isClosed || place.access === "copy";
      return { ...place, isCopied, staged: `${isCopied ? SCRATCH : STAGE}/${index}` };
    });
  const bind = ({ access }: Place) => (access === "read" ? "--ro-bind" : "--bind");
  // A mount of the root goes under the system's folders. All others go over them.
  const [roots, others] = [true, false].map((isRoot) =>
    places.filter(({ target }) => (target === "/") === isRoot).flatMap((it) => [bind(it), it.staged, it.target]),
  ) as [string[], string[]];
  const system = systemArguments();
  const folders = interpreters.map((program) => path.dirname(program));
  return {
    outer: [
      // The folders that bubblewrap makes unasked are closed to the user that root's commands run as.
      ...[STAGE, "/nix", ...needed.map((file) => path.dirname(file))].flatMap((folder) => ["--dir", folder]),
      ...system,
      ...hidingArguments(),
      ...readOnly([...settingsFiles(realNetwork), ...needed]),
      ...places.flatMap((place) => (place.isCopied ? [] : [bind(place), place.source, place.staged])),
    ],
    inner: [
      ...["--uid", String(user.uid), "--gid", String(user.gid)],
      ...(roots.length > 0 ? roots : system),
      ...readOnly(["/etc"]),
      ...["--proc", "/proc", "--dev", "/dev", ...others],
      // Otherwise each is a space in memory with no bound.
      ...["--remount-ro", "/dev", ...(roots.length > 0 ? [] : ["--remount-ro", "/"])],
    ],
    places,
    runtimeFiles: needed,
    env: { PATH: [...new Set([...folders, ...SYSTEM_PATH])].join(":"), HOME: user.home, LANG: "C.UTF-8" },
  };
}

/** The files of /etc that are made for the sandbox. */
export function writeSettings(root: string, user: LayoutPlan["user"], more: Record<string, string> = {}): void {
  const files = {
    passwd: `${user.uid === 0 ? "" : "root:x:0:0:root:/root:/bin/sh\n"}user:x:${user.uid}:${user.gid}:user:${user.home}:/bin/sh\n`,
    group: `user:x:${user.gid}:\n`,
    hosts: "127.0.0.1 localhost\n::1 localhost\n",
    hostname: "localhost\n",
    "resolv.conf": "nameserver 127.0.0.53\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    ...more,
  };
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, "etc", name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    // Whatever the umask is.
    for (let made = name; made !== "."; made = path.dirname(made)) {
      fs.chmodSync(path.join(root, "etc", made), made === name ? 0o644 : 0o755);
    }
  }
}
