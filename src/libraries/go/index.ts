import { defineLibrary, type Library } from "../define.ts";
import { indexLibraries } from "../lookup.ts";
import databases from "./databases.ts";
import mcp from "./mcp.ts";
import standard from "./standard.ts";
import thirdParty from "./third-party.ts";

export const libraries: Library[] = [...standard, ...mcp, ...databases, ...thirdParty];

/** Even a call that is not described may write through a pointer or register a tool, which takes code to see. */
const UNDESCRIBED = defineLibrary([], { "**": { native: "undescribed" } });
const described = indexLibraries(libraries);

export const isDescribed = (library: Library | undefined): boolean => library !== undefined && library !== UNDESCRIBED;

const SDKS = new Set(mcp);

/** A vendor's own MCP packages hold tools, and are not the client that its other packages are. */
function describedAs(path: string): Library | undefined {
  // Kubernetes generates the clients of custom resources in the form of its own.
  const library = described(path) ?? (path.includes("/clientset/") ? described("k8s.io/client-go") : undefined);
  return library && (SDKS.has(library) || !/mcp/i.test(path)) ? library : undefined;
}

const found = new Map<string, Library>();

export function findLibrary(path: string): Library {
  let library = found.get(path);
  if (!library) {
    library = describedAs(path) ?? describedAs(path.replace(/\/v\d+(?=\/|$)/, "")) ?? UNDESCRIBED;
    found.set(path, library);
  }
  return library;
}
