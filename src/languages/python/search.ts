import type { Search } from "../../model/analysis.ts";
import { loadParser } from "../tree-sitter.ts";

export async function loadSearch(): Promise<Search> {
  await loadParser("python");
  return () => ({ servers: [], wantedDependencies: [] });
}
