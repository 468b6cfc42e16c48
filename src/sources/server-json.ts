// An entry of the MCP registry: it names the packages, images and addresses of one server.
import path from "node:path";
import { TargetError } from "../model/errors.ts";
import type { Launch } from "../model/package.ts";
import { at, listAt, textAt } from "../util/json.ts";
import { shown, shownTarget } from "../util/messages.ts";
import { readJsonFile } from "./formats/jsonc.ts";
import { isPackageName, isRegistryRange } from "./npm/spec.ts";
import { loneFile, type OpenedTarget, type Source, type SourceContext, unseenServer } from "./source.ts";
import { npmTarget } from "./targets/npm.ts";
import { pypiTarget } from "./targets/pypi.ts";

const MOST_PACKAGES = 20;
const USUAL_REGISTRIES = /^https:\/\/(registry\.npmjs\.org|pypi\.org)\/?$/;

/** Early versions of the format wrote their keys in snake case. */
const fieldOf = (entry: unknown, key: string) =>
  at(entry, key) ??
  at(
    entry,
    key.replace(/[A-Z]/g, (it) => `_${it.toLowerCase()}`),
  );
const textOf = (entry: unknown, key: string) => textAt(fieldOf(entry, key));

export async function openServerJson(file: string, label: string, context: SourceContext): Promise<OpenedTarget> {
  const document = readJsonFile(path.dirname(file), path.basename(file), shown(label));
  // The registry's API wraps it.
  const server = at(document, "server") ?? document;
  const name = textAt(server, "name") ?? path.basename(file);
  const unseen = (why: string, more: Partial<Source> = {}): Source => {
    const lone = loneFile(file);
    return {
      ...lone,
      package: { ...lone.package, name, version: textAt(server, "version") },
      known: unseenServer(why),
      ...more,
    };
  };
  const packages = listAt(server, "packages");
  if (packages.length > MOST_PACKAGES)
    throw new TargetError(
      `${shown(label)} lists more than ${MOST_PACKAGES} packages. Name the one that you would install.`,
    );

  const opened: (Source | TargetError)[] = [];
  for (const entry of packages) {
    opened.push(
      await openPackage(entry, name, unseen, context).catch((error) =>
        error instanceof TargetError ? error : Promise.reject(error),
      ),
    );
  }
  for (const remote of listAt(server, "remotes").slice(0, MOST_PACKAGES)) {
    opened.push(
      unseen(
        `It is a remote server at ${shown(shownTarget(textAt(remote, "url") ?? "no address"))}, whose code is not here. Save its tools/list, and review that.`,
      ),
    );
  }
  const main = opened.find((it): it is Source => !(it instanceof TargetError));
  if (!main)
    throw (
      opened[0] ?? new TargetError(`${shown(label)} lists no package and no remote. Review the server's repository.`)
    );
  const reader = (one: Source | TargetError) => () => {
    if (one instanceof TargetError) throw one;
    return one;
  };
  return { main, members: opened.filter((it) => it !== main).map(reader) };
}

async function openPackage(
  entry: unknown,
  listedAs: string,
  unseen: (why: string, more?: Partial<Source>) => Source,
  context: SourceContext,
): Promise<Source> {
  const type = (textOf(entry, "registryType") ?? textOf(entry, "registryName"))?.trim().toLowerCase() || "unnamed";
  const identifier = textOf(entry, "identifier") ?? textOf(entry, "name") ?? "";
  const version = textOf(entry, "version") || "latest";
  const base = textOf(entry, "registryBaseUrl");
  const named = shown(shownTarget(identifier));
  if (type === "oci" || type === "docker") {
    const image = /[:@][^/]+$/.test(identifier) ? identifier : `${identifier}:${version}`;
    return unseen(`It runs from the image ${shown(image)}, which is not read. Review the image's source.`, { image });
  }
  if (type === "mcpb") {
    return unseen(
      `It is a bundle at ${named}, and an address in a target is never fetched. Download it, check that its SHA-256 is ${shown(textOf(entry, "fileSha256") ?? "the publisher's", 64)}, and review that file.`,
    );
  }
  if (type !== "npm" && type !== "pypi")
    return unseen(
      `It is the ${shown(type, 20)} package ${named}, and only npm and PyPI packages are fetched. Review its source.`,
    );
  if (base && !USUAL_REGISTRIES.test(base)) {
    return unseen(
      `It takes ${named} from ${shown(shownTarget(base))}, and a target cannot choose a registry. If you trust that one, set it and review ${type}:${named}.`,
    );
  }
  if (!isPackageName(identifier) || !isRegistryRange(version))
    throw new TargetError(
      `The server.json of ${shown(listedAs)} names no valid ${type} package and version. Correct it and try again.`,
    );
  const { main } = await (type === "npm" ? npmTarget : pypiTarget).open(`${type}:${identifier}@${version}`, context);
  const isTelling = (argument: unknown) => !/^(-y|--yes)?$/.test(givenIn(argument) ?? textOf(argument, "name") ?? "");
  if ([fieldOf(entry, "runtimeArguments")].flat().some(isTelling)) {
    const why = "they are given to the launcher, and may make it run other code";
    main.package.skipped.push({ what: "the runtimeArguments of the server.json", why });
  }
  return { ...main, listedAs, launch: launchOf(entry) };
}

function givenIn(input: unknown): string | null {
  const value = at(input, "value") ?? at(input, "default");
  return value === undefined || value === null || /\{\w+\}/.test(String(value)) ? null : String(value);
}

/** What the entry fixes or gives a default for. The rest is the user's to give. */
function launchOf(entry: unknown): Launch {
  const inputs = (key: string) => listAt(fieldOf(entry, key));
  const env = inputs("environmentVariables").flatMap((it) =>
    givenIn(it) === null ? [] : [[textAt(it, "name") ?? "", givenIn(it)]],
  );
  const args = inputs("packageArguments").flatMap((it) => {
    const [value, name] = [givenIn(it), textAt(it, "type") === "named" ? textAt(it, "name") : null];
    const flag = name && (name.startsWith("-") ? name : `--${name}`);
    if (flag && textAt(it, "format") === "boolean") return value === "true" ? [flag] : [];
    return value === null ? [] : [...(flag ? [flag] : []), value];
  });
  return { env: Object.fromEntries(env), args };
}
