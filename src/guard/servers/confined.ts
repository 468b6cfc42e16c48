import { ConfigError } from "../../config/error.ts";
import type { Setting } from "../guard.ts";
import type { ServerProcess } from "./process.ts";

export async function startInSandbox(_setting: Setting): Promise<ServerProcess> {
  throw new ConfigError("there is no sandbox on this system. Leave out --sandbox");
}
