import { GO_CASES } from "./go.ts";
import { JS_CASES } from "./js.ts";
import { PYTHON_CASES } from "./python.ts";

export const CASES = { js: JS_CASES, python: PYTHON_CASES, go: GO_CASES };
