import type { Rule } from "../check.ts";
import changing from "./changing.ts";
import hiddenText from "./hidden-text.ts";
import internalDetails from "./internal-details.ts";
import poisoned from "./poisoned.ts";

export const DESCRIPTION_RULES: Rule[] = [poisoned, hiddenText, changing, internalDetails];
