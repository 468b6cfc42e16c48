// Every described Python library apart from the MCP SDKs.
import type { Library } from "../define.ts";
import files from "./standard/files.ts";
import network from "./standard/network.ts";
import processes from "./standard/processes.ts";
import standardUtilities from "./standard/utilities.ts";
import code from "./third-party/code.ts";
import databases from "./third-party/databases.ts";
import documents from "./third-party/documents.ts";
import http from "./third-party/http.ts";
import machines from "./third-party/machines.ts";
import services from "./third-party/services.ts";
import settings from "./third-party/settings.ts";
import utilities from "./third-party/utilities.ts";
import web from "./third-party/web.ts";

export default [
  ...files,
  ...network,
  ...processes,
  ...standardUtilities,
  ...code,
  ...databases,
  ...documents,
  ...http,
  ...machines,
  ...services,
  ...settings,
  ...utilities,
  ...web,
] satisfies Library[];
