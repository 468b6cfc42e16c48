// Google's Agent Development Kit, whose function tools are served through the low-level SDK.
import { get } from "../../../engine/core/heap.ts";
import { argument, type RuntimeModule } from "../runtime/kinds.ts";
import { callWithArguments, componentFrom, listed } from "./components.ts";

export const ADK: RuntimeModule = {
  functions: {
    FunctionTool: (m, call) => {
      const tool = componentFrom(m, argument(call, 0, "func"), new Map(), "mcp");
      const run = m.native((_, { named }) => callWithArguments(m, get(m, tool, "fn"), named?.get("args")));
      tool.slots.set("run_async", run).set("func", get(m, tool, "fn"));
      return tool;
    },
    adk_to_mcp_tool_type: (m, { args }) => m.each(args[0], (tool) => listed(m, tool)),
  },
  values: {
    "tools|function_tool|mcp_tool|conversion_utils": (m) => m.language.importModule(m, "google.adk", "library"),
  },
};
