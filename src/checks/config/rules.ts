import type { Rule } from "../check.ts";

export const CONFIG_RULES: Rule[] = [];
