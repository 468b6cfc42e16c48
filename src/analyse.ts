// From a package's files to the maps of the servers in it, in whichever languages they are written.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Analysis, AnalysisHooks, AnalysisRequest, FrontEnd, Search } from "./model/analysis.ts";
import type { Package } from "./model/package.ts";

interface Signs {
  ecosystem: Package["ecosystem"];
  files: RegExp;
  /** In a file that builds a server. */
  server: RegExp;
}

const SIGNS: Record<FrontEnd, Signs> = {
  js: { ecosystem: "npm", files: /\.[cm]?[jt]sx?$/, server: /["'](?:@modelcontextprotocol\/|fastmcp["'])/ },
  python: { ecosystem: "pypi", files: /\.pyw?$/, server: /^[ \t]*(?:from|import) +(?:fastmcp|mcp\.server)\b/m },
  go: { ecosystem: "go", files: /\.go$/, server: /\/(?:mcp-go\/server|go-sdk\/mcp)"/ },
};
const FRONT_ENDS = Object.keys(SIGNS) as FrontEnd[];
const NOT_THE_PRODUCT = /(?:^|\/)(?:tests?|__tests__|testdata|fixtures|examples?|docs?|vendor)\//;

/** `load` is called only for the languages that are needed, since each has a parser to start. */
export async function analyse(
  request: AnalysisRequest,
  hooks: AnalysisHooks,
  load: (frontEnd: FrontEnd) => Promise<Search>,
): Promise<Analysis> {
  const pkg = request.package;
  const whole: Analysis = { servers: [], wantedDependencies: [] };
  for (const frontEnd of frontEndsFor(pkg)) {
    const isOwn = SIGNS[frontEnd].ecosystem === pkg.ecosystem;
    if (!isOwn && whole.servers.length > 0 && !showsServer(pkg, SIGNS[frontEnd])) continue;
    const { servers, wantedDependencies } = (await load(frontEnd))(request, hooks);
    whole.servers.push(...servers);
    // A name means something only in the package's own registry.
    if (isOwn || pkg.ecosystem === "unknown") whole.wantedDependencies.push(...wantedDependencies);
  }
  return whole;
}

/** The package's own language first. */
function frontEndsFor({ entry, files, ecosystem }: Package): FrontEnd[] {
  const isOwn = (frontEnd: FrontEnd) => SIGNS[frontEnd].ecosystem === ecosystem;
  const hasAny = (names: string[]) => (frontEnd: FrontEnd) => names.some((name) => SIGNS[frontEnd].files.test(name));
  if (entry === undefined) {
    const others = FRONT_ENDS.filter((frontEnd) => !isOwn(frontEnd)).filter(hasAny(files));
    return [...FRONT_ENDS.filter(isOwn), ...others];
  }
  // A script with no extension is taken for the package's language.
  return [FRONT_ENDS.find(hasAny([entry])) ?? FRONT_ENDS.find(isOwn) ?? "js"];
}

function showsServer({ root, files }: Package, signs: Signs): boolean {
  return files.some(
    (file) => signs.files.test(file) && !NOT_THE_PRODUCT.test(file) && signs.server.test(read(root, file)),
  );
}

function read(root: string, file: string): string {
  try {
    return readFileSync(join(root, file), "latin1");
  } catch {
    return "";
  }
}
