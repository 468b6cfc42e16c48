import type { Source } from "../../sources/source.ts";
import { readSavedText } from "../../util/disk.ts";
import { below, outlineOf } from "../tree/outline.ts";

/**
 * The registries that a project sets for itself, each with its scope, or with "" for every name. They are never
 * asked: all that they can do is keep a name from being told to anyone else.
 */
export function ownRegistriesOf({ published, projectRoot }: Source): [scope: string, address: string][] {
  const read = (file: string) => (!published && readSavedText(projectRoot, file)) || "";
  const ofNpm = `${read(".npmrc")}\n${read(".yarnrc")}`.matchAll(
    /^[ \t]*"?(?:(@[\w.~-]+):)?registry"?[ =]+["']?([^\s"']+)/gm,
  );
  const yarn = outlineOf(read(".yarnrc.yml"));
  const scopes = [...(below(yarn, "npmScopes")?.children ?? [])].map(([name, it]) => [`@${name}`, it] as const);
  return [
    ...[...ofNpm].map(([, scope = "", address = ""]): [string, string] => [scope, address]),
    ...[["", yarn] as const, ...scopes].flatMap(([scope, settings]): [string, string][] => {
      const address = below(settings, "npmRegistryServer")?.value;
      return address ? [[scope, address]] : [];
    }),
  ];
}
