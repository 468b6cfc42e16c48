import { defineLibrary } from "../define.ts";
import mcp from "./mcp.ts";
import others from "./others.ts";

/** What the runtime does not give of these modules only works over its arguments. */
const computing = defineLibrary(
  "abc collections collections.abc concurrent.futures contextlib contextvars copy dataclasses enum functools inspect itertools json operator orjson pydantic pydantic_core queue re regex simplejson sys textwrap types ujson weakref".split(
    " ",
  ),
  { "**": { mixes: true } },
);

export default [computing, ...mcp, ...others];
