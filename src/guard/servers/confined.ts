// Starts a server in the sandbox, where it has its own code and what the policy names, and nothing else.
import fs from "node:fs";
import path from "node:path";
import { ConfigError, TargetError } from "../../model/errors.ts";
import { type ConfinedOptions, SandboxError, startConfined } from "../../sandbox/index.ts";
import { languageOf } from "../../sources/code-files.ts";
import { childrenOf, foldersUpFrom, isInside, realPathOrNull, statOrNull } from "../../util/disk.ts";
import { fileProblem } from "../../util/messages.ts";
import type { Setting } from "../setting.ts";
import type { ServerProcess } from "./process.ts";

/** How the server's code is started inside. */
export type Start = Pick<ConfinedOptions, "command" | "args" | "cwd" | "env" | "mounts" | "runtimes" | "read">;

/** These fetch or build before they start anything, which they could not do inside. */
const BUILDERS = /^(uvx?|pipx|poetry|pdm|hatch|pipenv|go|npx|bunx|pnpx)$/;
const MANIFESTS = ["package.json", "pyproject.toml", "setup.py", "requirements.txt", "go.mod"];

export async function startInSandbox(setting: Setting): Promise<ServerProcess> {
  const { policy, kept, variables, recorder, home } = setting;
  try {
    const { env, read, ...start } = await startOf(setting);
    const write = [...policy.folders.write, ...policy.sandbox.write];
    for (const missing of write.filter((it) => !fs.existsSync(it))) {
      if (path.extname(missing) === "") makeFolder(missing);
      else
        recorder.say(
          `${missing} does not exist, so what the server writes there is lost. Make it, or approve its folder`,
        );
    }
    const real = (file: string) => realPathOrNull(file) ?? file;
    const guarded = kept.write.filter((file) => write.some((folder) => isInside(real(folder), real(file))));
    const { ended, stop, ...streams } = await startConfined({
      ...start,
      env: { ...env, HOME: home, ...variables },
      read: [...read, ...policy.folders.read, ...policy.sandbox.read, ...guarded],
      write,
      hidden: kept.read,
      hosts: [...policy.hosts, ...policy.sandbox.hosts],
      onRefused: ({ host, port, reason }) => {
        const way = `To allow it, add it to "sandbox": { "hosts" } in the policy.`;
        recorder.blocked("connection", port === null ? host : `${host}:${port}`, { rule: "sandbox", reason }, way);
      },
    });
    const exited = ended.then((ending) => (ending.kind === "exit" ? ending.code : null));
    return { ...streams, exited, stop: () => stop().then(() => {}) };
  } catch (error) {
    throw error instanceof SandboxError || error instanceof TargetError ? new ConfigError(error.message) : error;
  }
}

function makeFolder(folder: string): void {
  try {
    fs.mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw new ConfigError(`cannot make ${folder}, which the policy lets the server write: ${fileProblem(error)}`);
  }
}

async function startOf(setting: Setting): Promise<Start> {
  const { words, line } = setting.found;
  const [program = "", ...args] = words;
  const code = line?.code;
  if (code?.kind === "image")
    throw new ConfigError("--sandbox cannot hold a container. Confine it with its own options");
  if (code?.kind === "package" || (code?.kind === "local" && BUILDERS.test(path.basename(program)))) {
    return (await import("./installed.ts")).installedStart(setting);
  }
  const command = locate(program, setting);
  // By their real paths: a link inside would lead to nothing.
  const scripts = new Map(line?.files.map((it) => [it.word.text, it.path && realPathOrNull(it.path)]));
  const read = [...scripts.values()].filter((it) => it !== null);
  const own = code?.kind === "local" ? filesOf(code.target, setting.home) : [];
  const real = args.map((it) => scripts.get(it) ?? it);
  return { command, args: real, cwd: setting.cwd, runtimes: [command], read: [...read, ...own] };
}

function locate(program: string, { cwd, env }: Setting): string {
  const folders = program.includes("/") ? [cwd] : (env.PATH ?? "").split(path.delimiter);
  const found = folders.map((folder) => path.resolve(cwd, folder, program)).find((it) => statOrNull(it)?.isFile());
  if (found) return found;
  throw new ConfigError(`cannot find ${program}. Check the command after --`);
}

/** A project's folder. Around a script that belongs to none may lie anything, so there it is only the code. */
function filesOf(target: string, home: string): string[] {
  const real = realPathOrNull(target) ?? target;
  const isFolder = statOrNull(real)?.isDirectory();
  const folder = isFolder ? real : path.dirname(real);
  const above = [...foldersUpFrom(folder)];
  const has = (...parts: string[]) => fs.existsSync(path.join(...parts));
  const project = above.find((it) => !isInside(it, home) && MANIFESTS.some((name) => has(it, name)));
  const beside = () =>
    childrenOf(folder)
      .filter((it) => !it.isSymbolicLink())
      .filter(({ name }) => languageOf(name) || MANIFESTS.includes(name) || has(folder, name, "__init__.py"))
      .map(({ name }) => path.join(folder, name));
  const own = project ? [project] : isFolder ? [folder] : [real, ...beside()];
  const modules = above.flatMap((it) => {
    const link = path.join(it, "node_modules");
    const real = realPathOrNull(link);
    // A project must not choose any other folder by linking to it.
    if (!real || path.basename(real) !== "node_modules") return [];
    return real !== link && own.some((mounted) => isInside(mounted, link)) ? [real] : [link];
  });
  return [...own, ...modules];
}
