// Fetches a model from Hugging Face, or from the hub that HF_ENDPOINT names.

import { ConfigError } from "../model/errors.ts";
import { megabytes } from "../model/source-limits.ts";
import { baseAddress, get } from "../sources/net/get.ts";
import type { Advice } from "../sources/net/request-error.ts";
import { gitBlobId } from "../util/git-blob.ts";
import { at, parseOrNull, textAt } from "../util/json.ts";
import { shown } from "../util/messages.ts";
import { sha256 } from "../util/sha256.ts";
import { DEFAULT_MODEL } from "./default-model.ts";
import { asModelFiles, chooseFiles, MOST_BYTES, type ModelFiles } from "./model-files.ts";
import { notInstalled, type Pinned, readPinned, readRecord, type Setting, writePinned, writeRecord } from "./store.ts";

/** A hub gives the SHA-256 of a large file, and Git's id of a small one. */
interface Listed {
  name: string;
  size: number;
  sha256?: string | null;
  gitId?: string | null;
}

const NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?:@(\w[\w.-]*))?$/;

const ADVICE: Advice = {
  noun: "hub",
  missing: "Check the name and the revision. A folder starts with ./ or /.",
  refused: "Check the name, and set HF_TOKEN if the model is private or gated.",
  untrusted: "Set SSL_CERT_FILE to your network's certificates.",
  tool: "HF_ENDPOINT",
};

function hubAddress(): URL {
  const base = baseAddress(process.env.HF_ENDPOINT || "https://huggingface.co");
  if (base?.protocol.startsWith("http")) return base;
  throw new ConfigError("HF_ENDPOINT is not an http or https address. Correct it, or unset it.");
}

async function ask(address: string, label: string, { signal }: Setting): Promise<Buffer> {
  const base = hubAddress();
  const token = process.env.HF_TOKEN?.trim();
  // The client drops it where a redirect leads to another host, port or scheme.
  const headers = { ...(token && { authorization: `Bearer ${token}` }) };
  const url = new URL(address, base);
  return (await get({ base, url, label, headers, signal, advice: ADVICE, mostBytes: MOST_BYTES })).body;
}

async function listFiles(name: string, revision: string, setting: Setting): Promise<Listed[]> {
  setting.onProgress(`Looking up ${name}`);
  const answer = parseOrNull(String(await ask(`api/models/${name}/tree/${revision}?recursive=true`, name, setting)));
  if (!Array.isArray(answer))
    throw new ConfigError(`${hubAddress().host} did not answer as a model hub does. Check HF_ENDPOINT.`);
  const files = new Map(
    answer.map((entry): [string, Listed] => {
      const path = textAt(entry, "path") ?? "";
      const hashes = { sha256: textAt(entry, "lfs", "oid"), gitId: textAt(entry, "oid") };
      return [path, { name: path, size: Number(at(entry, "size")) || 0, ...hashes }];
    }),
  );
  return chooseFiles(`The model ${name}`, (file) => files.get(file)?.size).flatMap((file) => files.get(file) ?? []);
}

function isIntact(bytes: Buffer, listed: Listed): boolean {
  return listed.sha256 ? sha256(bytes) === listed.sha256 : gitBlobId(bytes) === listed.gitId;
}

export async function fetchModel(model: string, setting: Setting): Promise<ModelFiles> {
  const isDefault = model === DEFAULT_MODEL.name;
  const [, name, revision = isDefault ? DEFAULT_MODEL.revision : "main"] = NAME.exec(model) ?? [];
  if (!name) {
    throw new ConfigError(
      `"${shown(model)}" names no model. Give owner/name, owner/name@revision, or a folder that starts with ./ or /.`,
    );
  }
  // A model stays as it was first fetched, so that reviews do not change when its branch moves.
  const key = isDefault ? "" : `${hubAddress().origin}${hubAddress().pathname} ${name} ${revision}`;
  const record = isDefault ? null : readRecord("model", key);
  const known: (Pinned & Listed)[] | null = isDefault ? DEFAULT_MODEL.files : record && JSON.parse(String(record));
  if (!known && setting.offline) throw notInstalled(`The model ${name}`);

  const files = new Map<Pinned & Listed, Buffer>();
  const fetched: [Pinned, Buffer][] = [];
  for (const listed of known ?? (await listFiles(name, revision, setting))) {
    const cached = known && readPinned(listed as Pinned);
    if (!cached && setting.offline) throw notInstalled(`The model ${name}`);
    const bytes = cached ?? (await download(name, revision, listed, setting));
    const pinned = { name: listed.name, size: listed.size, sha256: listed.sha256 || sha256(bytes) };
    files.set(pinned, bytes);
    if (!cached) fetched.push([pinned, bytes]);
  }
  for (const [pinned, bytes] of fetched) writePinned(pinned, bytes);
  if (!known) writeRecord("model", key, Buffer.from(JSON.stringify([...files.keys()])));
  return asModelFiles([...files.values()]);
}

async function download(name: string, revision: string, file: Listed, setting: Setting): Promise<Buffer> {
  const label = `${file.name} of ${name}`;
  setting.onProgress(`Downloading ${label} (${megabytes(file.size)})`);
  const bytes = await ask(`${name}/resolve/${revision}/${file.name}`, label, setting);
  if (isIntact(bytes, file)) return bytes;
  throw new ConfigError(
    `The download of ${label} does not have the expected hash, so it is damaged or has changed. Try again, or choose the model as ${name}@<commit>.`,
  );
}
