// Starts a local server, or gets ready to reach a remote one. Only what that kind needs is loaded.
import type { Run } from "../../kill/runs.ts";
import { ConfigError } from "../../model/errors.ts";
import { shownTarget } from "../../util/messages.ts";
import type { Variables } from "../environment.ts";
import type { Offers } from "../offers.ts";
import { PathRule } from "../rules/paths.ts";
import type { Setting } from "../setting.ts";
import { localServer } from "./local.ts";
import { startProcess } from "./process.ts";
import type { Server, ServerEvents } from "./server.ts";

export interface Opened {
  connect(events: ServerEvents): Server;
  /** Null for a remote server, whose disk is not ours. */
  paths: PathRule | null;
}

export async function openRemote({ found, env }: Setting, headers: Variables, offers: Offers): Promise<Opened> {
  const [address = ""] = found.words;
  if (!URL.canParse(address)) throw new ConfigError(`${shownTarget(address)} is not a valid URL`);
  const [{ agentFor }, { RemoteServer }] = await Promise.all([import("./http.ts"), import("./remote.ts")]);
  const url = new URL(address);
  const remote = { url, headers, agent: await agentFor(url, env), schemaOf: (tool: string) => offers.schemaOf(tool) };
  return { connect: (events) => new RemoteServer(remote, events), paths: null };
}

export async function openLocal(setting: Setting, run: Run, inSandbox: boolean): Promise<Opened> {
  const { found, cwd, variables, masker, errors, policy, kept, home } = setting;
  // Before the server runs, and could put a link in a folder's place.
  const paths = new PathRule({ folders: policy.folders, kept, cwd, home, inSandbox });
  const child = inSandbox
    ? await (await import("./confined.ts")).startInSandbox(setting)
    : await startProcess(found.words, cwd, variables);
  try {
    await run.started(child.pid);
    return { connect: (events) => localServer(child, events, masker, errors), paths };
  } catch (error) {
    await child.stop();
    throw error;
  }
}
