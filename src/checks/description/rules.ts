import type { Rule } from "../check.ts";

export const DESCRIPTION_RULES: Rule[] = [];
