// Where a package's servers start: what its manifest names, then files that start one though nothing names them.
import { posix } from "node:path";
import { PACKAGE_ROOT } from "../package-files.ts";
import type { Program } from "./program.ts";
import { isRecord } from "./resolve.ts";

const CODE = /(?<!\.d)\.[cm]?[jt]sx?$/;
const NOT_SHIPPED =
  /(^|\/)(__\w+__|tests?|specs?|e2e|examples?|samples?|demos?|fixtures?|mocks?|docs?|bench(marks?)?|coverage|templates?|evals?)\/|[.-](test|spec|example|stories)\.\w+$|(^|\/)test[-_]/;
const STARTS_SERVER =
  /new (?:[\w$]+\.)?(?:StdioServerTransport|SSEServerTransport|\w*StreamableHTTPServerTransport|FastMCP|MCPServer)\b|\bserveStdio\)?\(|\bcreateMcpHandler\)?\(|(?:case|===?) ?["']tools\/call["']/;
const IN_BROWSER = /\bdocument\.(getElementById|createElement|querySelector)\(/;
const IN_NODE = /\bprocess\.stdin\b|\.listen\(|ServerTransport\b|\bFastMCP\b|\bserveStdio\b|\bcreateMcpHandler\b/;
const USUAL_NAMES = ["index", "server", "main", "src/index", "src/server", "src/main", "dist/index", "build/index"];
const BUILT = /^\/(dist|build|out)\/.*\.[cm]?js$/;
const SCRIPT_FILE = /[\w./@-]+\.[cm]?[jt]s\b/g;

/** The page of an MCP App speaks the protocol too, but to its host. */
const startsServer = (text: string) => STARTS_SERVER.test(text) && (!IN_BROWSER.test(text) || IN_NODE.test(text));

export const isCode = (file: string): boolean => CODE.test(file);

/** Commands first, since they are what a client starts. A library entry counts only where there is no command. */
export function declaredEntries(program: Program): { commands: string[]; fallbacks: string[] } {
  const { resolver } = program;
  const { bin, scripts, module } = resolver.config(`${PACKAGE_ROOT}/package.json`);
  const found = (names: unknown[]) => [
    ...new Set(
      names.flatMap((name) => (typeof name === "string" ? (resolver.file(posix.join(PACKAGE_ROOT, name)) ?? []) : [])),
    ),
  ];
  const started =
    isRecord(scripts) && typeof scripts.start === "string" ? (scripts.start.match(SCRIPT_FILE) ?? []) : [];
  const library = resolver.inPackage(PACKAGE_ROOT, ".");
  const fallbacks = [...found(started), ...(library ? [library] : []), ...found([module, ...USUAL_NAMES])].filter(
    isCode,
  );
  return {
    commands: found(isRecord(bin) ? Object.values(bin) : [bin]).filter((path) => !/\.(json|sh|py|exe|cmd)$/.test(path)),
    fallbacks: [...new Set(fallbacks)],
  };
}

/** The same file in a source folder and in each build of it has the same stem. */
const stemOf = (path: string) =>
  path
    .slice(PACKAGE_ROOT.length)
    .replace(/^(\/(src|source|dist|build|lib|out|esm|cjs|commonjs|es|bundle))+/, "")
    .replace(CODE, "");

export function undeclaredEntries(program: Program, reached: ReadonlySet<string>): string[] {
  const stems = new Set([...reached].map(stemOf));
  const mounts = [...program.files.mounts.values()];
  const candidates = [...program.files.paths()].filter(
    (path) =>
      path.startsWith(`${PACKAGE_ROOT}/`) &&
      !path.includes("/node_modules/") &&
      !mounts.some((folder) => path.startsWith(`${folder}/`)) &&
      isCode(path) &&
      !NOT_SHIPPED.test(path.slice(PACKAGE_ROOT.length)),
  );
  // A build is what runs, so it comes before the source that it was made from.
  const isSource = (path: string) => Number(/\.[cm]?tsx?$/.test(path));
  // A bundle has other stems than its sources.
  const isBuilt = [...reached].some((path) => BUILT.test(path.slice(PACKAGE_ROOT.length)));
  return candidates
    .sort((left, right) => isSource(left) - isSource(right))
    .filter((path) => {
      if ((isBuilt && isSource(path)) || stems.has(stemOf(path)) || !startsServer(program.files.read(path) ?? ""))
        return false;
      stems.add(stemOf(path));
      return true;
    });
}
