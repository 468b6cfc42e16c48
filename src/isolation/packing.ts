import { deserialize, serialize } from "node:v8";
import type { Analysis } from "../model/analysis.ts";

/** Many flows share one set of cases. V8's own format keeps them shared, where JSON would repeat them into gigabytes. */
export const pack = (analysis: Analysis): string => serialize(analysis).toString("base64");
export const unpack = (packed: string): Analysis => deserialize(Buffer.from(packed, "base64"));
