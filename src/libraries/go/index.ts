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

export const findLibrary = (path: string): Library =>
  described(path) ?? described(path.replace(/\/v\d+(?=\/|$)/, "")) ?? UNDESCRIBED;
