export type Scope = "loopback" | "all" | "address" | "unknown";

export function scopeOf(host: string | null): Scope {
  if (host === null) return "unknown";
  const address = host.replace(/^\[|\]$/g, "").toLowerCase();
  if (/^(|\*|0|0\.0\.0\.0|::0?)$/.test(address)) return "all";
  if (/^(localhost|::1|(::ffff:)?127(\.\d+){3})$/.test(address)) return "loopback";
  return /^[\w.:-]+$/.test(address) ? "address" : "unknown";
}
