import type { Package, Requirement } from "../../model/package.ts";
import type { Ecosystem } from "../code-files.ts";

/** What a Python or Go project says of itself. */
export interface Project {
  ecosystem: Extract<Package["ecosystem"], "pypi" | "go">;
  name: string | null;
  version: string | null;
  requirements: Map<string, Requirement>;
  /** The root of the workspace that it is a member of. */
  workspace: string | null;
  /** The dependencies that it takes from a folder, as absolute paths. Nothing says that they exist, or where. */
  folders: Map<string, string>;
}

/** Where a project lies, and how far around it may be read. */
export interface Surroundings {
  root: string;
  /** Names it in an error. */
  label: string;
  /** It came in an archive or from a registry, so an installer would pass over its lockfiles. */
  published: boolean;
  /** The highest folder that belongs to the target; null where the folders above it are the user's own. */
  ceiling: string | null;
}

/** The only file to start from. */
export interface Entry {
  file: string;
  ecosystem: Ecosystem;
}
