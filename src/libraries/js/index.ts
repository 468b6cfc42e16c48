import type { Library } from "../define.ts";
import builtins from "./builtins.ts";
import files from "./files.ts";
import mcp from "./mcp.ts";
import plumbing from "./plumbing.ts";
import thirdParty from "./third-party/index.ts";
import web from "./web.ts";

export default [...builtins, ...files, ...mcp, ...web, ...plumbing, ...thirdParty] satisfies Library[];
