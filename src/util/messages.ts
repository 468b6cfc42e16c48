/** Text from a target or a registry, made fit for one line of a terminal. */
export function shown(text: string, longest = 200): string {
  const plain = text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, "?");
  return plain.length > longest ? `${plain.slice(0, longest - 1)}…` : plain;
}

export function errorCode(error: unknown): string {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : "unknown error";
}

const FILE_PROBLEMS: Record<string, string> = {
  EACCES: "permission denied",
  EPERM: "permission denied",
  ENOENT: "it does not exist",
  ENOSPC: "the disk is full",
  EROFS: "the file system is read-only",
  ELOOP: "its links form a loop",
  ENAMETOOLONG: "a name is too long",
  ENOTDIR: "a file stands where a folder should",
};

export function fileProblem(error: unknown): string {
  const code = errorCode(error);
  return FILE_PROBLEMS[code] ?? code;
}

export function withCommas(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** A target or an address with no password, token or query, fit for a report. */
export function shownTarget(target: string): string {
  const [, scheme, rest = ""] = /^([a-z][\w+.-]*:\/\/)(.*)$/is.exec(target.trim()) ?? [];
  if (!scheme) return target;
  // A password may hold a slash that its owner did not escape.
  const user = /^[^/]*@|^[^/:]*:(?!\d*\/).*@/s.exec(rest)?.[0] ?? "";
  return scheme + (user === "git@" ? user : "") + rest.slice(user.length).replace(/\?[^#]*/, "");
}

export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
