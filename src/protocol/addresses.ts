// Where a client of ours may go. A server has no say in which other host is contacted.

/** As a `URL` spells it. */
export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** An address that a server gave. Null where it is none, or leads elsewhere. */
export function withinOrigin(address: string, base: URL): URL | null {
  const url = URL.canParse(address, base.href) ? new URL(address, base) : null;
  // A `blob:` address has the origin of what follows it.
  return url?.origin === base.origin && url.protocol === base.protocol ? url : null;
}
