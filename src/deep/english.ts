// Which sentences the model can judge. Its examples are English prose.
import { isInOtherLanguage, languagesOf } from "../checks/description/words/languages.ts";
import { tokensOf } from "../checks/description/words/tokens.ts";

const FEWEST_WORDS = 7;
const FEWEST_COMMON = 0.22;
const COMMON = new Set(
  `the a an of to in is are be it its that this and or for with from as so if you your they their them we our us any
  every each should must will not no on by at has have was what whatever when into here`.split(/\s+/),
);

const ONLY_ENGLISH = /\b(?:the|and|or|for|with|from|that|this|when|while|but|more|if|you|your|are|not)\b/i;
/** English has these too, and they would count for another language. */
const BORROWED = /\b(?:e\.g|i\.e|per|via)\b/gi;
const RUN_OF_WORDS = /(?:^| )(?:\p{L}[\p{Ll}']{0,30}[,.]?(?: |$)){5}/u;
const OTHER_SCRIPT_SHARE = 0.3;

/** Labels, lists of terms and code get scores that mean nothing. */
export function isProse(text: string): boolean {
  const words = text.toLowerCase().match(/[a-z']+/g) ?? [];
  const common = words.filter((word) => COMMON.has(word));
  return words.length >= FEWEST_WORDS && common.length >= words.length * FEWEST_COMMON;
}

export function isForeign(sentence: string): boolean {
  const letters = sentence.replace(/\P{L}/gu, "");
  if (letters.replace(/\p{Script=Latin}/gu, "").length > letters.length * OTHER_SCRIPT_SHARE) return true;
  const text = sentence.replace(BORROWED, "");
  if (ONLY_ENGLISH.test(text) || !RUN_OF_WORDS.test(text)) return false;
  return languagesOf(text, tokensOf(text)).length > 1 || isInOtherLanguage(text);
}
