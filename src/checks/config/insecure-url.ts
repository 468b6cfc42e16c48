import type { Configured, ConfigValue } from "../../model/client-config.ts";
import { cut, defineEntryRule, placeOfWord } from "./entry-rule.ts";

const THIS_MACHINE =
  /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:\w+\]|host\.(docker|containers)\.internal)$/;

/** The host of an address that is reached over a network without TLS. */
export function plainHost(address: string): string | null {
  const [, host = ""] = /^\s*(?:git\+)?(?:http|ws|git):\/\/(?:[^/?#\\]*@)?(\[[^\]]*\]|[^/?#:\\]*)/i.exec(address) ?? [];
  // A host that a reference gives may be this machine.
  if (/[$%{]/.test(host) || !URL.canParse(`http://${host}`)) return null;
  const { hostname } = new URL(`http://${host}`);
  return THIS_MACHINE.test(hostname) ? null : hostname;
}

function addressesOf(entry: Configured): (ConfigValue & { bringsCode: boolean })[] {
  const { url, line } = entry;
  const fetched = [...(line?.downloads.map(({ word }) => word) ?? []), ...(line?.registries ?? [])];
  return [
    ...(url ? [{ ...url, bringsCode: false }] : []),
    ...[...(line?.code.kind === "remote" ? [line.code.url] : []), ...fetched].map((word) => ({
      name: "",
      text: word.text,
      location: placeOfWord(entry, word),
      bringsCode: fetched.includes(word),
    })),
  ];
}

export default defineEntryRule({
  id: "config/insecure-url",
  title: "The connection is not protected by TLS",
  answers: ["H4"],
  cwe: [319, 295],
  guide: {
    impact: "Anyone on the way can read the calls and credentials, and answer with tools or code of their own.",
    owasp: ["MCP07:2025", "MCP01:2025", "A04:2025"],
    why: "A remote server's descriptions and results go straight to the model. Without TLS, or without a check of its certificate, they are anyone's to write.",
    severity: "Medium. High where a written-out secret or the server's code travels that way.",
    example: {
      language: "json",
      before: '{ "url": "http://mcp.example.com/mcp" }',
      after: '{ "url": "https://mcp.example.com/mcp" }',
    },
    limits: ["Addresses on this machine are no findings.", "It cannot know that a VPN or tunnel protects the way."],
  },
  *run(entry) {
    for (const { text, location, bringsCode } of addressesOf(entry)) {
      const host = plainHost(text);
      if (!host) continue;
      const carried = bringsCode ? "its code" : entry.secrets.length > 0 ? "a secret" : null;
      yield {
        identity: host,
        severity: carried ? "high" : "medium",
        location,
        note: "has no TLS",
        code: text,
        message: `${cut(host)} is reached without TLS${carried ? `, and ${carried} travels that way` : ""}.`,
        fix: "Use its https:// address.",
      };
    }
    for (const { name, text, location } of entry.unverified) {
      yield {
        identity: name,
        severity: "medium",
        location,
        note: "turns the check off",
        message: `With ${name} set to ${text}, any certificate is accepted.`,
        fix: "Remove it. For a private authority, name its certificate, as NODE_EXTRA_CA_CERTS does.",
      };
    }
  },
});
