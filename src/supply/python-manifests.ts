import type { Repository } from "../model/supply.ts";
import { parseTomlOrNull } from "../sources/formats/toml.ts";
import {
  fromMetadata,
  fromPyproject,
  fromRequirementsFile,
  fromScript,
  fromSetupCfg,
  fromSetupPy,
} from "../sources/python/manifests.ts";
import { ceilingOf, type Declared, normalName, parseRequirement, pinnedIn } from "../sources/python/requirement.ts";
import type { Source } from "../sources/source.ts";
import { readSavedText } from "../util/disk.ts";
import { at, entriesAt, type Fields, textAt, textsIn } from "../util/json.ts";
import { SUPPLY_LIMITS } from "./limits.ts";
import { type Asked, COMMIT_OR_HASH, type Declaration, NO_DECLARATION, plainAddress } from "./manifests.ts";
import { applies, extrasOf } from "./markers.ts";
import { isOnForge, parseRepository } from "./repository.ts";

interface Manifest {
  file: string;
  text: string;
  declared: Declared[];
}

export function pythonDeclaration({ package: { root, files, entry } }: Source): Declaration {
  const pyproject = parseTomlOrNull(readSavedText(root, "pyproject.toml")) ?? {};
  const read = (file: string | undefined, parse: (text: string) => Declared[]): Manifest[] => {
    const text = file && files.includes(file) ? readSavedText(root, file) : null;
    return file && text !== null ? [{ file, text, declared: parse(text) }] : [];
  };
  const infos = files.filter((file) => /^[^/]+\.dist-info\/METADATA$/.test(file));
  const metadata = read(infos.length === 1 ? infos[0] : "PKG-INFO", (text) => fromMetadata(text).declared);
  const manifests = [
    ...read(entry, fromScript).filter(({ declared }) => declared.length > 0),
    ...metadata,
    ...read("pyproject.toml", () => requiredIn(pyproject)),
    ...read("setup.cfg", (text) => fromSetupCfg(text).declared),
    ...read(files.includes("__init__.py") ? undefined : "setup.py", (text) => fromSetupPy(text).declared),
    ...read("requirements.txt", (text) => [...fromRequirementsFile(root, "requirements.txt"), ...addressesIn(text)]),
  ];
  const main = manifests.find(({ declared }) => declared.length > 0) ?? manifests[0];
  // A setup.py can work its dependencies out, so none in sight does not mean that there are none.
  if (!main || (main.declared.length === 0 && main.file === "setup.py" && main.text.includes("install_requires")))
    return NO_DECLARATION;

  const [head = ""] = metadata[0]?.text.split("\n\n", 1) ?? [];
  const links = [
    ...[...head.matchAll(/^(?:Project-URL: *([^,\n]*),|Home-page:) *(\S+)/gim)].map(([, label, url]) => [label, url]),
    ...entriesAt(pyproject, "project", "urls"),
    ...entriesAt(pyproject, "tool", "poetry").filter(([key]) => key === "repository" || key === "homepage"),
  ];
  const lines = main.text.toLowerCase().replace(/[_.]/g, "-").split("\n", 5_000);
  const needed = main.declared.filter(({ line = "" }) => applies(line, []));
  const asked = [...new Map(needed.toReversed().map((it) => [it.name, it])).values()].reverse();
  return {
    anchor: { file: main.file, line: 1, column: 1 },
    description: /^Summary: *(.*)/im.exec(head)?.[1] ?? textAt(pyproject, "project", "description") ?? "",
    repository: repositoryAmong(links),
    mcpName: /\bmcp-name: *([\w.-]+\/[\w.-]*\w)/.exec(metadata[0]?.text ?? "")?.[1] ?? null,
    asked: asked.slice(0, SUPPLY_LIMITS.directDependencies + 1).map((it) => {
      const mention = new RegExp(`(?:^(?:requires-dist:)? *|["']|egg=)${it.name}(?![\\w-])`);
      const line = lines.findIndex((text) => !/^name\b|^keywords\b/.test(text) && mention.test(text)) + 1 || 1;
      return { ...wishOf(it, pyproject), location: { file: main.file, line, column: 1 } };
    }),
  };
}

/** Without the optional ones. */
function requiredIn(pyproject: Fields): Declared[] {
  const dependencies = textsIn(at(pyproject, "project", "dependencies"));
  const poetry = entriesAt(pyproject, "tool", "poetry", "dependencies").filter(([, it]) => !at(it, "optional"));
  return fromPyproject({ project: { dependencies }, tool: { poetry: { dependencies: Object.fromEntries(poetry) } } })
    .declared;
}

/** The lines of a requirements file that are a bare address. */
function addressesIn(text: string): Declared[] {
  return [...text.matchAll(/^(?:-e +|--editable[ =]+)?((?:\w+\+)?\w+:\/\/\S{1,500})/gm)].flatMap(([, address = ""]) => {
    const name =
      /[#&]egg=([\w.-]+)/.exec(address)?.[1] ?? /\/([\w.-]+?)(?:\.git|-\d[^/]*)?(?:[@#][^/]*)?$/.exec(address)?.[1];
    return parseRequirement(`${name ?? "unnamed"} @ ${address}`) ?? [];
  });
}

function wishOf({ name, range, line = "" }: Declared, pyproject: Fields): Omit<Asked, "location"> {
  const tables = [
    ...entriesAt(pyproject, "tool", "uv", "sources"),
    ...entriesAt(pyproject, "tool", "poetry", "dependencies"),
  ];
  const source = tables.find(([key]) => normalName(key) === name)?.[1];
  const git = textAt(source, "git");
  const address = git ?? textAt(source, "url") ?? (range === null ? /@\s*(\S+)/.exec(line)?.[1] : null);
  const index = textAt(source, "index") ?? textAt(source, "source");
  if (address && !address.startsWith("file:")) {
    const pin = COMMIT_OR_HASH.test(`${address}@${textAt(source, "rev")}`) ? "exact" : "open";
    return {
      name,
      wanted: plainAddress(address),
      from: git || /^(git|hg|svn|bzr)\+/.test(address) ? "git" : "url",
      pin,
    };
  }
  if (index) return { name, wanted: plainAddress(index), from: "index", pin: "range" };
  if (range === null || at(source, "path") || at(source, "workspace"))
    return { name, wanted: "", from: "folder", pin: "exact" };
  const pin = pinnedIn(range) ? "exact" : ceilingOf(range) ? "range" : "open";
  return { name, wanted: range, from: "registry", pin, extras: extrasOf(line) };
}

function repositoryAmong(links: unknown[][]): Repository | null {
  const isSource = ([label]: unknown[]) => Number(/^(repo|source|code|github|gitlab)/i.test(String(label)));
  const found = links
    .toSorted((a, b) => isSource(b) - isSource(a))
    .flatMap((link) => {
      const repository = parseRepository(String(link[1]));
      return repository && (isSource(link) || isOnForge(repository)) ? [repository] : [];
    });
  return found[0] ?? null;
}
