import fs from "node:fs";
import path from "node:path";
import type { Location } from "../model/evidence.ts";
import type { Severity } from "../model/review.ts";
import { isInside } from "../util/disk.ts";

export interface SemgrepResult {
  rule: string;
  start: Location;
  end: Location;
  severity: Severity;
  message: string;
  cwe: number[];
  /** The text that matched. */
  code: string;
}

export interface SemgrepOutput {
  version: string | null;
  results: SemgrepResult[];
  scanned: number;
  /** The files that it did not get through. */
  incomplete: string[];
  error: string | null;
}

interface Position {
  line: number;
  col: number;
  offset: number;
}

interface Printed {
  version?: string;
  results: {
    check_id: string;
    path: string;
    start: Position;
    end: Position;
    extra: { message?: string; severity?: string; metadata?: { cwe?: unknown } };
  }[];
  errors?: { path?: string; message?: string; long_msg?: string }[];
  paths?: { scanned?: string[] };
}

const SEVERITY: Record<string, Severity> = {
  CRITICAL: "high",
  ERROR: "high",
  HIGH: "high",
  WARNING: "medium",
  MEDIUM: "medium",
};
const LONGEST_MATCH = 2000;

/** `copy` is the folder that was scanned. Null where the text is not Semgrep's JSON. */
export function readOutput(text: string, copy: string): SemgrepOutput | null {
  const contents = new Map<string, Buffer>();
  const fileOf = (printed: string) =>
    path
      .relative(copy, path.resolve(copy, "..", printed))
      .split(path.sep)
      .join("/");

  function result({ check_id, path: printed, start, end, extra }: Printed["results"][number]): SemgrepResult[] {
    const file = fileOf(printed);
    if (!isInside(copy, path.join(copy, file))) return [];
    const bytes = contents.get(file) ?? fs.readFileSync(path.join(copy, file));
    contents.set(file, bytes);
    // Semgrep counts bytes, and a report counts characters.
    const place = ({ line, col, offset }: Position) => ({
      file,
      line,
      column: bytes.toString("utf8", offset - col + 1, offset).length + 1,
    });
    const cwe = [...String(extra.metadata?.cwe ?? "").matchAll(/CWE-(\d+)/gi)].map(([, id]) => Number(id));
    return [
      {
        rule: check_id.replace(/\s/g, "-"),
        start: place(start),
        end: place(end),
        severity: SEVERITY[extra.severity ?? ""] ?? "low",
        message: (extra.message ?? "").replace(/\s+/g, " ").trim(),
        cwe: [...new Set(cwe)],
        code: bytes.toString("utf8", start.offset, Math.min(end.offset, start.offset + LONGEST_MATCH)),
      },
    ];
  }

  try {
    const { version, results, errors = [], paths }: Printed = JSON.parse(text);
    const error = errors.map((it) => it.long_msg ?? it.message).find(Boolean);
    return {
      version: version ?? null,
      results: results.flatMap(result),
      scanned: paths?.scanned?.length ?? 0,
      incomplete: errors.flatMap((it) => (it.path ? fileOf(it.path) : [])),
      error: error?.replace(/\s+/g, " ").trim().replace(/\.$/, "") ?? null,
    };
  } catch {
    return null;
  }
}
