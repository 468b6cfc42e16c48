import { FORMAT_VERSION, type Report } from "./review.ts";
import { VERSION } from "./version.ts";

export type Head = Pick<Report, "formatVersion" | "generator" | "date">;

export const headNow = (): Head => ({
  formatVersion: FORMAT_VERSION,
  generator: { name: "mcpassay", version: VERSION },
  date: new Date().toISOString(),
});
