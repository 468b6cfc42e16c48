// Where a URL argument can lead. The parsers of Node, Python, Go and curl agree only on plain addresses.
import { isIP } from "node:net";
import { domainToUnicode } from "node:url";
import { isPublic, parseHostRule, rulesFor } from "../../sandbox/confine/hosts.ts";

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
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = Number(url.port) || (PORTS[url.protocol] ?? 0);
  const rules = rulesFor(hosts.map(parseHostRule), host, port);
  if (rules.some((rule) => rule.host !== "*" || looksPublic(host))) return null;
  return `leads to ${url.host}, which is not among the approved hosts (${hosts.join(", ") || "none"})`;
}

/** By its look alone: only the sandbox sees where a name leads. */
const looksPublic = (host: string) =>
  isIP(host)
    ? isPublic(host)
    : /\.[^.]/.test(host) && !/\.(localhost|localdomain|local|internal|lan|home|arpa)\.?$/.test(host);
