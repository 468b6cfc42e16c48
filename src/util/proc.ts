// Linux's /proc, where whatever is read may be gone a moment later.
import fs from "node:fs";

/** Empty where it is gone. */
export function procText(file: string): string {
  try {
    return fs.readFileSync(file, "latin1");
  } catch {
    return "";
  }
}

/** The processes or threads in a folder. */
export function idsIn(folder: string): number[] {
  try {
    return fs.readdirSync(folder).map(Number).filter(Number.isInteger);
  } catch {
    return [];
  }
}
