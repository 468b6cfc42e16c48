import { JS_CASES } from "./js.ts";

export const CASES = { js: JS_CASES };
