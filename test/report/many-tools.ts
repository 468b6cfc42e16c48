import type { HandlerSummary, Reach } from "../../src/model/review.ts";
import { aHandler } from "./reviews.ts";

const REACHES: Reach[] = [
  { kind: "host", name: "api.example.com", access: "read" },
  { kind: "credential", name: "EXAMPLE_PERSONAL_ACCESS_TOKEN", access: "use" },
  { kind: "files", name: "/srv/notes", access: "write" },
  { kind: "database", name: "sqlite3", access: "read" },
  { kind: "shell", name: "git", access: "run" },
  { kind: "host", name: "any host", access: "read" },
];

/** Tools with every mix of reaches, which is the worst case for the picture. */
export function manyTools(count: number): HandlerSummary[] {
  return Array.from({ length: count }, (_, index) =>
    aHandler(`manage_project_item_${index}`, {
      reaches: REACHES.filter((_reach, bit) => index & (1 << bit)),
      risk: index % 50 === 49 ? "high" : "low",
    }),
  );
}
