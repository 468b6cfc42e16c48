// The entry of --deep. Nothing in this folder is loaded without it.

import type { DeepReading } from "../model/deep.ts";
import { ConfigError, TargetError } from "../model/errors.ts";
import type { ServerMap } from "../model/server-map.ts";
import { sha256 } from "../util/sha256.ts";
import { DEFAULT_MODEL } from "./default-model.ts";
import { openEncoder } from "./encoder.ts";
import { findModel } from "./model-files.ts";
import { type Reader, readServer } from "./read.ts";
import { loadRuntime, PACKAGES } from "./runtime.ts";
import type { Setting } from "./store.ts";
import { train } from "./training.ts";

export interface Deep extends Reader {
  read(server: ServerMap): Promise<DeepReading>;
  close(): Promise<void>;
}

/** Fetches what is missing and makes the model ready. Rejects with a `ConfigError` where it cannot be used. */
export async function openDeep(chosen: string | undefined, options: Omit<Setting, "signal">): Promise<Deep> {
  const model = chosen ?? DEFAULT_MODEL.name;
  const downloads = new AbortController();
  const setting = { ...options, signal: downloads.signal };
  try {
    // The model first: a mistake in its name should not cost the download of the runtime.
    const files = await findModel(model, setting);
    const runtime = await loadRuntime(setting);
    setting.onProgress("Loading the model");
    const { embed, close } = await openEncoder(model, files, runtime);
    const identity = JSON.stringify([PACKAGES, Object.values(files).map((file) => sha256(file ?? ""))]);
    const classify = await train(model, identity, embed, setting).catch(async (error) => {
      await close();
      throw error;
    });
    const reader = { model, embed, classify, onProgress: options.onProgress };
    const read = (server: ServerMap) =>
      readServer(server, reader).catch((error) => {
        throw error instanceof ConfigError ? new TargetError(error.message) : error;
      });
    return { ...reader, read, close };
  } catch (error) {
    if (!(error instanceof TargetError)) throw error;
    // The advice that goes with a target's download does not fit here.
    throw new ConfigError(
      error.message.replace(/, or use --offline| Review a folder that holds only the server\./, ""),
    );
  } finally {
    downloads.abort();
  }
}
