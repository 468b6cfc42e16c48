import { HOLE } from "../../model/evidence.ts";
import { perText } from "../memo.ts";
import { INTERPRETERS, type Language, RISKY_PROGRAMS, type RiskyProgram, WRAPPERS } from "./programs.ts";

const nameOf = (word: string) =>
  word
    .replace(/^.*[/\\]/s, "")
    .replace(/\.(exe|cmd)$/i, "")
    .toLowerCase();
const isOption = (word: string) => /^-./.test(word);

/** The words of a command before some argument, as the program will read them. */
export interface CommandLine {
  /** Null where it is not known. */
  program: string | null;
  args: string[];
}

export function commandLineOf(words: string[]): CommandLine {
  const start = words.findIndex((word) => !WRAPPERS.test(nameOf(word)) && !/^(\w+=|-|\d+s?$)/.test(word));
  const program = nameOf(words[start] ?? HOLE);
  return { program: program.includes(HOLE) ? null : program, args: start < 0 ? [] : words.slice(start + 1) };
}

function takesValue(word: string, switches?: RegExp): boolean {
  return isOption(word) && !/=|^--$|^--no-|^-[\d\uFFFC]+$/.test(word) && !switches?.test(word);
}

function operandsOf(args: string[], switches?: RegExp): string[] {
  return args.filter((word, index) => !isOption(word) && !takesValue(args[index - 1] ?? "", switches));
}

export interface Interpreter {
  name: string;
  language: Language;
  /** It runs on another machine, a device or in a container. */
  remote: boolean;
}

/** Who runs the next word as code, if anyone. */
export function interpreterOf(words: string[]): Interpreter | null {
  return knownInterpreters(words.join("\0"), () => findInterpreter(words));
}

const TMUX_RUNS = /^(send(-keys)?|new(-session|-window|w)?|split(-window|w)|respawn-(pane|window)|run(-shell)?)$/;
const TMUX_SWITCHES = /^-[AbdfhklPRvZ]+$/;

const knownInterpreters = perText<Interpreter | null>();

function findInterpreter(words: string[]): Interpreter | null {
  const { program, args } = commandLineOf(words);
  const option = args.at(-1) ?? "";
  const launchesOthers = /^(docker|podman|kubectl|oc)$/.test(program ?? "");
  const candidates = [program ?? "", ...(launchesOthers ? args.slice(-3).map(nameOf) : [])];
  for (const [names, flag, language] of INTERPRETERS) {
    const name = flag.test(option) ? candidates.find((candidate) => names.test(candidate)) : undefined;
    if (name) return { name: `${name} ${option}`, language, remote: launchesOthers };
  }
  // Both join their remaining words with spaces, and hand them to a shell at the other end.
  if ((program === "adb" || program === null) && args.includes("shell")) {
    return program || /^(-s|shell)$/.test(args[0] ?? "")
      ? { name: "adb shell", language: "shell", remote: true }
      : null;
  }
  // Keys that are typed into a terminal, and the command of a new one.
  if (program === "tmux" && args.some((word) => TMUX_RUNS.test(word)) && !takesValue(option, TMUX_SWITCHES))
    return { name: "tmux", language: "shell", remote: false };
  if (program === "screen" && option === "stuff") return { name: "screen", language: "shell", remote: false };
  const { switches } = RISKY_PROGRAMS.find(({ names }) => names.test("ssh")) as RiskyProgram;
  const operands = program === "ssh" ? operandsOf(args, switches).length : 0;
  return operands > 1 || (operands === 1 && !takesValue(option, switches))
    ? { name: "ssh", language: "shell", remote: true }
    : null;
}

export interface OptionRisk {
  /** The program, with its subcommand where that matters. */
  name: string | null;
  /** Null for a program with no option known to be dangerous. */
  danger: string | null;
  /** An option does nothing unless another word follows it. */
  needsMore: boolean;
  /** An option does nothing unless it holds `=`, or another word follows it. */
  needsEquals: boolean;
  /** The next word is the value of an option. */
  isValue: boolean;
}

/** What an option would do as the next word. Null where options are no longer read. */
export function optionRiskOf(words: string[]): OptionRisk | null {
  const { program, args } = commandLineOf(words);
  if (program !== "find" && args.some((word) => word === "--" || word === "--end-of-options")) return null;
  const known = RISKY_PROGRAMS.filter(({ names }) => names.test(program ?? ""));
  const switches = known[0]?.switches;
  const operands = operandsOf(args, program === "git" ? /^(-p|--paginate|--bare)$/ : switches);
  const subcommand = operands[0] ?? "";
  const entry = known.find(({ subcommands }) => !subcommands || subcommands.test(subcommand) || subcommand === HOLE);
  const isHandedOn = entry?.lastOption && args.some((word) => entry.lastOption?.test(word));
  const stillRead = operands.length < (entry?.operands ?? Number.POSITIVE_INFINITY) && !isHandedOn;
  return {
    name: program && known[0]?.subcommands ? `${program} ${subcommand}`.trim() : program,
    danger: entry && stillRead ? entry.danger : null,
    needsMore: entry?.needsOperand ?? false,
    needsEquals: entry?.needsEquals ?? false,
    isValue: takesValue(args.at(-1) ?? "", switches),
  };
}
