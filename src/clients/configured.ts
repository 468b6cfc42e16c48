// Gathers what is known of one entry before its code is read, with its secrets taken out.

import path from "node:path";
import { MASK } from "../checks/secrets.ts";
import type { Configured, ConfigValue, LaunchLine } from "../model/client-config.ts";
import type { Launch } from "../model/package.ts";
import { readSavedText, realPathOrNull } from "../util/disk.ts";
import { shownTarget } from "../util/messages.ts";
import { approvalsOf } from "./approvals.ts";
import type { Document } from "./document.ts";
import type { Entry, Field } from "./entry.ts";
import { exposureOf, writableByOthers } from "./exposure.ts";
import { pathOf } from "./launch/line.ts";
import { resolveLaunch } from "./launch/resolve.ts";
import { dialectOf } from "./launch/shell.ts";
import { shellUses } from "./launch/wrappers.ts";
import type { Machine } from "./machine.ts";
import type { ClientConfig } from "./read.ts";
import { hasReference, withFolders } from "./references.ts";
import { opaqueArguments, replaceSecrets, type Secret, secretsIn } from "./secrets.ts";
import { leavesOf, textOf } from "./tree.ts";

const UNVERIFIED =
  /^(NODE_TLS_REJECT_UNAUTHORIZED=0|PYTHONHTTPSVERIFY=0|verifySsl=false|npm_config_strict_ssl=false)$/i;
const LARGEST_ENV_FILE = 256 * 1024;

export interface Setup {
  config: ClientConfig;
  entry: Entry;
  secrets: Secret[];
  /** All but what the code and the other servers have to tell. */
  configured: Configured;
  /** What its code is analysed with. It holds no secret. */
  launch: Launch;
}

export function setupOf(entry: Entry, config: ClientConfig, permissions: Document[], machine: Machine): Setup {
  const { document, client, scope } = config;
  const secrets = secretsIn(entry);
  const masked = ({ name, text, node }: Field): ConfigValue => ({
    name,
    text: replaceSecrets(text, node, secrets),
    location: document.locate(node.keyStart ?? node.start),
  });
  const own = entry.env.map(masked);
  const url = entry.url && masked(entry.url);
  const project = entry.project && pathOf(entry.project, { machine, project: null, cwd: null });
  const { cwd, wholeLine } = entry;
  const variables = Object.fromEntries(own.map(({ name, text }) => [name, text]));
  const resolve = () => {
    const texts = entry.words.map((word) => masked(word).text);
    return texts[0]?.trim() ? resolveLaunch(texts, { machine, project, cwd, wholeLine, env: variables }) : null;
  };
  // Only the resolved line tells the server's arguments from a package's name, which has to stay.
  const first = resolve();
  const opaque = opaqueArguments(first?.args ?? [], entry);
  secrets.push(...opaque);
  const line = opaque.length > 0 ? resolve() : first;
  const words = entry.words.map(masked);

  const location = document.locate(entry.node.keyStart ?? entry.node.start);
  const inLine = (line?.env ?? []).flatMap(({ name, value, from }) =>
    value === null ? [] : { name, text: value, location: words[from]?.location ?? location },
  );
  const env = [...own, ...inLine];
  const switches = [...leavesOf(entry.node)]
    .filter(([keys]) => keys.at(-1) === "verifySsl")
    .map(([, node]) => masked({ name: "verifySsl", text: textOf(node) ?? "", node }));
  const configured: Configured = {
    name: entry.name,
    client: client.name,
    scope,
    location,
    runs: runsOf(line, url),
    disabled: entry.disabled,
    ...(line?.guard && { guarded: true }),
    words,
    line,
    url,
    env,
    helpers: entry.helpers
      .map(masked)
      .map((it) => ({ ...it, shell: shellUses({ text: it.text, from: 0 }, dialectOf(it.text)) })),
    unverified: [...env, ...switches].filter(({ name, text }) => UNVERIFIED.test(`${name}=${text}`)),
    approvals: approvalsOf(entry, config, permissions),
    filter: entry.filter,
    secrets: secrets
      .filter(({ grade }) => grade !== "hidden")
      .map(({ name, place, grade, node }) => ({
        name,
        place,
        guessed: grade === "guessed",
        location: document.locate(node.keyStart ?? node.start),
      })),
    exposure: secrets.length > 0 ? exposureOf(config.file) : { committed: false, readableByOthers: false },
    replaceable: (line?.files ?? []).flatMap(({ word, path: file }) => {
      const through = file && writableByOthers(file);
      return through ? { word, through } : [];
    }),
    unmentioned: null,
    version: null,
    peers: [],
  };

  const fill = (text: string) => withFolders(text, machine, project);
  const known = env.filter(({ text }) => !text.includes(MASK) && !hasReference(fill(text)));
  const envFile = entry.envFile && pathOf(entry.envFile, { machine, project, cwd: project });
  const withheld = [
    ...env.filter((it) => !known.includes(it)).map(({ name }) => name),
    ...entry.inherited,
    ...namesIn(envFile),
  ];
  const launch = {
    args: line?.args.map(({ text }) => fill(text)) ?? [],
    env: Object.fromEntries(known.map(({ name, text }) => [name, fill(text)])),
    withheld,
  };
  return { config, entry, secrets, configured, launch };
}

function runsOf(line: LaunchLine | null, url: ConfigValue | null): string | null {
  const code = line?.code;
  if (code && "name" in code) return shownTarget(code.name);
  const address = code?.kind === "remote" ? code.url.text : code ? undefined : url?.text;
  return address === undefined ? null : (/^\w+:\/\/[^/]*/.exec(shownTarget(address))?.[0] ?? null);
}

/** Only the names: the file may be any of the user's. */
function namesIn(envFile: string | null): string[] {
  const real = envFile && realPathOrNull(envFile);
  const text = real ? readSavedText(path.dirname(real), path.basename(real), LARGEST_ENV_FILE) : null;
  return text?.match(/(?<=^(?:export )?)[A-Za-z_]\w*(?==.)/gm) ?? [];
}
