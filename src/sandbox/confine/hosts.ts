// Which hosts a confined server may reach.
import { BlockList, isIP } from "node:net";
import { domainToASCII } from "node:url";
import { SandboxError } from "../types.ts";

export interface HostRule {
  /** A name, an address, `*.suffix` or `*`. */
  host: string;
  ports: number[];
}

const WEB_PORTS = [80, 443];
const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"];

/** Loopback has three names, and a client may use any of them for another. */
export function canonical(host: string): string {
  const name = host.toLowerCase().replace(/\.$/, "");
  return LOOPBACK_NAMES.includes(name) ? "localhost" : name;
}

/** Null for what is no host. */
export function hostRuleOf(text: string): HostRule | null {
  const [, address, star = "", name = "", port] =
    /^(?:\[([\da-f:]+)\]|(\*\.|\*(?=:|$))?([^\s:/*@?#\\[\]]*))(?::(\d{1,5}))?$/i.exec(text) ?? [];
  const host = address ?? star + domainToASCII(name);
  const isHost = address ? isIP(address) === 6 : star === "*" || host.length > star.length;
  if (!isHost || (port && (Number(port) < 1 || Number(port) > 65535))) return null;
  return { host: canonical(host), ports: port ? [Number(port)] : WEB_PORTS };
}

export function parseHostRule(text: string): HostRule {
  const rule = hostRuleOf(text);
  if (rule) return rule;
  throw new SandboxError(
    `${JSON.stringify(text)} is not a host. Write it as api.example.com, *.example.com or localhost:5432.`,
  );
}

export const isWildcard = ({ host }: HostRule) => host.startsWith("*");

/** Those that cover a host, on the given port or else on any. */
export function rulesFor(rules: HostRule[], host: string, port?: number): HostRule[] {
  const name = canonical(host);
  // A resolver may stop reading at a character that is in no name, before it comes to the approved suffix.
  if (!/^[\w.:-]+$/.test(name)) return [];
  const covers = (rule: HostRule) =>
    rule.host === "*" || (isWildcard(rule) ? !isIP(name) && name.endsWith(rule.host.slice(1)) : rule.host === name);
  return rules.filter((rule) => covers(rule) && (port === undefined || rule.ports.includes(port)));
}

const NOT_PUBLIC = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"],
  ...["192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3", "::/96", "64:ff9b::/32", "2002::/16", "fc00::/6"],
];
let notPublic: BlockList | undefined;

export function isPublic(address: string): boolean {
  const familyOf = (it: string) => (isIP(it) === 6 ? "ipv6" : "ipv4");
  if (!notPublic) {
    notPublic = new BlockList();
    for (const [start = "", bits] of NOT_PUBLIC.map((range) => range.split("/"))) {
      notPublic.addSubnet(start, Number(bits), familyOf(start));
    }
  }
  return isIP(address) !== 0 && !notPublic.check(address, familyOf(address));
}
