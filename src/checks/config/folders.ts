// Folders that are too much to hand to a server, on any system.
import { posix } from "node:path";

const HOME_REFERENCE =
  /^(~|\$\{?(env:)?(HOME|USERPROFILE|userHome)\}?|\{env:(HOME|USERPROFILE)\}|%USERPROFILE%)(?=\/|$)/i;
const DRIVE = /^([a-z]:|\/(mnt|cygdrive)\/[a-z]|\/c)(?=\/|$)/i;
const HOME = /^(\/(home|users)\/(?!shared(\/|$))[^/]+|\/root)(?=\/|$)/i;

const BREADTHS: [RegExp, what: string, isGrave: boolean][] = [
  [
    /(^|\/)(docker|podman|containerd)\.sock$|\/pipe\/docker_engine$|^(\/var)?\/run$/,
    "the container engine, and so the whole machine",
    true,
  ],
  [/^\/$/, "the whole disk", true],
  [/^\/(home|users)$/i, "every user's home folder", true],
  [/^~$/, "your whole home folder", true],
  [/^~\/\.(ssh|gnupg)$/, "your private keys", true],
  [/^~\/(\.config|\.aws|library|appdata(\/roaming)?)$/i, "settings that hold your credentials", false],
  [/^\/(etc|var|usr|proc|sys|dev|volumes|mnt|windows|private)$/i, "a folder of the system", false],
];

/** What a path gives away, where that is far more than a server's job. */
export function breadthOf(written: string): { what: string; isGrave: boolean } | null {
  const slashed = written
    .trim()
    .replaceAll("\\", "/")
    .replace(/^file:\/\//, "")
    .replace(/(?<=\/)\*{1,2}$/, "");
  const rooted = slashed.replace(HOME_REFERENCE, "/home/user").replace(DRIVE, "/");
  if (!rooted.startsWith("/")) return null;
  const folder = posix
    .normalize(rooted)
    .replace(/(?<=.)\/$/, "")
    .replace(HOME, "~");
  const [, what, isGrave = false] = BREADTHS.find(([pattern]) => pattern.test(folder)) ?? [];
  return what ? { what, isGrave } : null;
}
