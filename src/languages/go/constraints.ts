// Which files of a folder a plain `go build` takes.

const SYSTEMS =
  "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows zos";
const PROCESSORS = "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm";
const PLATFORM = new RegExp(`^(?:${`${SYSTEMS} ${PROCESSORS}`.replaceAll(" ", "|")})$`);
/** Tags that by custom keep a file out of every build. */
const NEVER_SET = /^(?:ignore|tools|mage|generate|.*test.*|integration|e2e|examples?)$/;

export interface Build {
  system: "linux" | "darwin" | "windows";
  /** The project's own tags are set too. */
  tagged?: boolean;
}

/** Tried in turn, until one takes a file of the folder. */
export const BUILDS: Build[] = [
  { system: "linux" },
  { system: "darwin" },
  { system: "windows" },
  { system: "linux", tagged: true },
];

function isSet(tag: string, { system, tagged = false }: Build): boolean {
  if (tag === system || /^(?:amd64|gc|cgo|go1\.\d+)$/.test(tag)) return true;
  if (tag === "unix") return system !== "windows";
  return tagged && !PLATFORM.test(tag) && !NEVER_SET.test(tag);
}

function holds(expression: string, build: Build): boolean {
  const tokens = expression.slice(0, 1_000).match(/&&|\|\||[!()]|[\w.]+/g) ?? [];
  const take = (token: string) => tokens[0] === token && tokens.shift() !== undefined;
  const operand = (): boolean => {
    if (take("!")) return !operand();
    if (!take("(")) return isSet(tokens.shift() ?? "", build);
    const inner = any();
    take(")");
    return inner;
  };
  const every = (): boolean => {
    let result = operand();
    while (take("&&")) result = operand() && result;
    return result;
  };
  const any = (): boolean => {
    let result = every();
    while (take("||")) result = every() || result;
    return result;
  };
  return any();
}

export const isSourceName = (name: string): boolean => /^[^._].*\.go$/.test(name) && !name.endsWith("_test.go");

export function isBuilt(name: string, text: string, build: Build): boolean {
  const suffixes = name.slice(0, -".go".length).split("_").slice(1).slice(-2);
  const platforms = PLATFORM.test(suffixes.at(-1) ?? "") ? suffixes.filter((word) => PLATFORM.test(word)) : [];
  if (!platforms.every((tag) => isSet(tag, build))) return false;
  const head = text.slice(0, Math.max(0, text.search(/^package\s/m)));
  const current = /^\/\/go:build (.+)/m.exec(head)?.[1];
  if (current !== undefined) return holds(current, build);
  return [...head.matchAll(/^\/\/ ?\+build (.+)/gm)].every(([, line = ""]) =>
    holds(line.trim().replace(/\s+/g, "||").replaceAll(",", "&&"), build),
  );
}
