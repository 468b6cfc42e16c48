import type { Check } from "./check.ts";

export const RULES: Check[] = [];
