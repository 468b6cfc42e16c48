// The host that a client names in its first bytes. Many hosts share one address, so the address alone is too little.

const SERVER_NAME_EXTENSION = 0;

function inClientHello(hello: Buffer): string | null {
  // After the headers, the version and the random: the session, the ciphers and the compressions.
  let at = 43;
  at += 1 + hello.readUInt8(at);
  at += 2 + hello.readUInt16BE(at);
  at += 1 + hello.readUInt8(at);
  for (at += 2; at < hello.length; at += 4 + hello.readUInt16BE(at + 2)) {
    if (hello.readUInt16BE(at) === SERVER_NAME_EXTENSION) {
      return hello.toString("latin1", at + 9, at + 9 + hello.readUInt16BE(at + 7));
    }
  }
  return null;
}

/** `unreadable` is TLS whose greeting does not fit in one record. Other protocols name no host. */
export function namedHost(start: Buffer): { host: string | null } | "incomplete" | "unreadable" {
  if (start[0] === 0x16 && (start[1] ?? 3) === 3) {
    const end = start.length < 5 ? 5 : 5 + start.readUInt16BE(3);
    if (start.length < end) return "incomplete";
    try {
      return 9 + start.readUIntBE(6, 3) === end ? { host: inClientHello(start.subarray(0, end)) } : "unreadable";
    } catch {
      return "unreadable";
    }
  }
  const text = start.toString("latin1");
  if (!/^[A-Z]+ \S+ HTTP\/1\.[01]\r?\n/.test(text)) return { host: null };
  const headersEnd = text.search(/\n\r?\n/);
  if (headersEnd < 0) return "incomplete";
  const [, address, name] = /\nhost:[ \t]*(?:\[([^\]\s]*)\]|([^:\s]*))/i.exec(text.slice(0, headersEnd)) ?? [];
  return { host: address ?? name ?? null };
}
