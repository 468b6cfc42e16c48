// Where a URL argument can lead. The parsers of Node, Python, Go and curl agree only on plain addresses.
import { isIP } from "node:net";
import { domainToUnicode } from "node:url";

const PORTS: Record<string, number> = { "http:": 80, "https:": 443, "ws:": 80, "wss:": 443 };
const PLAIN = /^(https?|wss?):\/\/(\[[\da-f:.]+\]|[\p{L}\p{M}\p{N}_.-]+)(:\d*)?([/?#]|$)/iu;
/** `example.com/page` and `localhost:8080`, to which servers add a scheme. */
const BARE_HOST = /^[\w-]+((\.[\w-]+)+(:\d+)?|:\d+)([/?#]|$)/;

/** Why the URL is refused, or null. */
export function checkUrl(text: string, hosts: string[]): string | null {
  const address = BARE_HOST.test(text) ? `https://${text}` : text;
  const written = PLAIN.exec(address)?.[2]?.toLowerCase();
  const url = written && !/\p{Cc}/u.test(address) && URL.canParse(address) ? new URL(address) : null;
  if (!url || (written !== url.hostname && written !== domainToUnicode(url.hostname))) {
    return "is not a plain http or https address, with no login and with its host written in the usual way";
  }
  const host = url.hostname.replace(/\.$/, "");
  const port = Number(url.port) || (PORTS[url.protocol] ?? 0);
  if (isAllowedHost(hosts, host, port)) return null;
  return `leads to ${url.host}, which is not among the approved hosts (${hosts.join(", ") || "none"})`;
}

function isAllowedHost(patterns: string[], host: string, port: number): boolean {
  return patterns.some((pattern) => {
    if (pattern === "*") return isPublic(host);
    const [, name = "", ownPort] = /^(.*?)(?::(\d+))?$/.exec(pattern) ?? [];
    const isPort = ownPort ? Number(ownPort) === port : port === 80 || port === 443;
    return isPort && (name.startsWith("*.") ? host.endsWith(name.slice(1)) : host === name);
  });
}

/** By its look alone: where a name leads is only known to the sandbox. An address in digits has to be named. */
const isPublic = (host: string) =>
  !isIP(host) && host.includes(".") && !/\.(localhost|localdomain|local|internal|lan|home|arpa)$/.test(host);
