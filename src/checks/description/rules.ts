import type { Rule } from "../check.ts";
import changing from "./changing.ts";
import hiddenText from "./hidden-text.ts";
import internalDetails from "./internal-details.ts";
import modelSuspicion from "./model-suspicion.ts";
import poisoned from "./poisoned.ts";

export const DESCRIPTION_RULES: Rule[] = [poisoned, modelSuspicion, hiddenText, changing, internalDetails];
