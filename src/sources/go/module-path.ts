/** A module's or package's path. Such a one is safe in a URL and on disk. */
export function isImportPath(text: string): boolean {
  const [host = "", ...rest] = text.split("/");
  const isElement = (it: string) => /^[\w~+-][\w.~+-]*$/.test(it) && !it.endsWith(".");
  return (
    text.length <= 512 && rest.length < 20 && /^[a-z0-9][a-z0-9-]*(\.[a-z0-9-]+)+$/.test(host) && rest.every(isElement)
  );
}

export function isModuleVersion(text: string): boolean {
  return text.length <= 256 && /^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+incompatible)?$/.test(text);
}

/** As proxies and Go's cache write a path or version, for file systems that ignore case. */
export function escaped(text: string): string {
  return text.replace(/[A-Z]/g, (capital) => `!${capital.toLowerCase()}`);
}

/** The modules that could hold a package, the longest first. */
export function modulesAbove(importPath: string): string[] {
  const parts = importPath.split("/");
  return parts.map((_, dropped) => parts.slice(0, parts.length - dropped).join("/"));
}
