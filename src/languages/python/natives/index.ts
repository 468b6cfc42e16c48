// Every library member that is carried out by code, under the name that its description gives.

import type { PackageFiles } from "../../package-files.ts";
import { ARGPARSE_NATIVES } from "./argparse.ts";
import { ASGI_NATIVES } from "./asgi.ts";
import { CLICK_NATIVES } from "./click.ts";
import { fileNatives } from "./files.ts";
import { HANDLER_NATIVES } from "./handlers.ts";
import { HTTP_SERVER_NATIVES } from "./http-server.ts";
import { PATHLIB_NATIVES } from "./pathlib.ts";
import { PATH_NATIVES } from "./paths.ts";
import { PROCESS_NATIVES } from "./processes.ts";
import { RUNNER_NATIVES } from "./runners.ts";
import { SETTINGS_NATIVES } from "./settings.ts";
import { STATEMENT_NATIVES } from "./statements.ts";
import { STORE_NATIVES } from "./stores.ts";
import { STREAM_NATIVES } from "./streams.ts";
import type { Natives } from "./support.ts";
import { UNLISTED_NATIVES } from "./unlisted.ts";
import { URL_NATIVES } from "./urls.ts";
import { UTILITY_NATIVES } from "./utilities.ts";
import { WEB_NATIVES } from "./web.ts";

export { requestArguments } from "./exchange.ts";

export const nativesFor = (files: PackageFiles): Natives => ({
  ...fileNatives(files),
  ...ARGPARSE_NATIVES,
  ...ASGI_NATIVES,
  ...CLICK_NATIVES,
  ...SETTINGS_NATIVES,
  ...WEB_NATIVES,
  ...HANDLER_NATIVES,
  ...HTTP_SERVER_NATIVES,
  ...PATH_NATIVES,
  ...PATHLIB_NATIVES,
  ...PROCESS_NATIVES,
  ...RUNNER_NATIVES,
  ...STATEMENT_NATIVES,
  ...STREAM_NATIVES,
  ...STORE_NATIVES,
  ...UNLISTED_NATIVES,
  ...URL_NATIVES,
  ...UTILITY_NATIVES,
});
