import type { MountedPackage, NotChecked } from "../../model/package.ts";
import type { Sdk } from "../../model/review.ts";

export interface Obtained extends MountedPackage {
  /** Its key in `Package.dependencies`. */
  name: string;
  /** Files of it that were left out. */
  skipped: NotChecked[];
  notes?: NotChecked[] | undefined;
}

/** Finds one package's dependencies in one ecosystem: installed, else by its lockfile, else by its ranges. */
export interface Finder {
  /** Throws `TargetError` where it cannot be had. */
  obtain(name: string): Promise<Obtained>;
  sdk(name: string): Promise<Sdk>;
  /** The declared SDKs, whose versions are looked up while the analysis works out which one the server uses. */
  likelySdks(): string[];
  rangeOf(name: string): string | null;
}
