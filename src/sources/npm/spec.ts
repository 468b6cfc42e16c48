import { TargetError } from "../../model/errors.ts";
import { shown } from "../../util/messages.ts";

export interface NpmSpec {
  name: string;
  /** A version, a range or a tag. */
  wanted: string;
}

/** Such a name is safe in a URL and in a path. Capitals are allowed because old packages have them. */
export function isPackageName(name: string): boolean {
  return name.length <= 214 && /^(@[a-z0-9~-][\w.~-]*\/[\w~-]|[a-z0-9~-])[\w.~-]*$/i.test(name);
}

export function isExactVersion(text: string): boolean {
  return text.length <= 256 && /^\d+\.\d+\.\d+(-[0-9a-z.-]+)?(\+[0-9a-z.-]+)?$/i.test(text);
}

/** A version, range or tag, and not a URL, a path or a git repository. */
export function isRegistryRange(text: string): boolean {
  return text.length <= 256 && /^(?!\.)[\w.+~^<>=|* -]*$/.test(text);
}

export function splitNpmSpec(text: string): NpmSpec | null {
  const separator = text.indexOf("@", 1);
  const name = separator < 0 ? text : text.slice(0, separator);
  const wanted = separator < 0 ? "" : text.slice(separator + 1).trim();
  return isPackageName(name) && isRegistryRange(wanted) ? { name, wanted: wanted || "latest" } : null;
}

export function parseNpmSpec(text: string): NpmSpec {
  const spec = splitNpmSpec(text.trim());
  if (spec) return spec;
  throw new TargetError(
    `npm:${shown(text)} does not name a package. Write npm:name or npm:@scope/name, with @version if you want one.`,
  );
}

/** What a manifest's entry asks the registry for. Null for any other source, which is never contacted. */
export function dependencySpec(name: string, declared: string): NpmSpec | null {
  if (declared.startsWith("npm:")) return splitNpmSpec(declared.slice("npm:".length));
  return isPackageName(name) && isRegistryRange(declared) ? { name, wanted: declared.trim() || "*" } : null;
}
