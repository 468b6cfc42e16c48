// The ways in which JavaScript servers keep a request from internal hosts, and the ways in which those fail.
import { check } from "./js-support.ts";

const PRELUDE = `
  import isPrivateIp from "private-ip";
  import ip from "ip";
  import ipaddr from "ipaddr.js";
  import { Agent } from "undici";
  import { useAgent, RequestFilteringHttpAgent } from "request-filtering-agent";
  const inRange = (address) => {
    const [a, b] = address.split(".").map(Number);
    return a === 10 || a === 127 || a === 0 || (a === 172 && b >= 16 && b <= 31) || (a === 192 && b === 168);
  };
  const blocked = new net.BlockList();
  blocked.addSubnet("10.0.0.0", 8);
  const lookup = (name, options, done) =>
    dns.lookup(name, { all: true }, (error, found) => {
      if (error) return done(error);
      for (const one of found) if (inRange(one.address)) return done(new Error("Refused"));
      done(null, found);
    });
  const agent = new http.Agent({ lookup });
  const dispatcher = new Agent({ connect: { lookup } });`;

const HOST = "const host = new URL(value).hostname";
const RESOLVED = `${HOST}; const { address } = await dns.promises.lookup(host)`;
const ONCE = 'await fetch(value, { redirect: "manual" })';
const LITERAL = `${HOST}; if (net.isIP(host) && inRange(host)) refuse()`;

check(
  "input/ssrf",
  [
    ["if (isPrivateIp(value)) refuse(); await fetch(value)", "given the whole URL"],
    [`${HOST}; if (isPrivateIp(host)) refuse(); await fetch(value)`, "by name only"],
    [`${HOST}; if (ip.isPrivate(host)) refuse(); await fetch(value)`, "by name only"],
    [`${HOST}; if (inRange(host)) refuse(); await fetch(value)`, "by name only"],
    [`${HOST}; if (net.isIP(host) && blocked.check(host)) refuse(); await fetch(value)`, "by name only"],
    [
      `${HOST}; if (ipaddr.isValid(host) && ipaddr.parse(host).range() !== "unicast") refuse(); await fetch(value)`,
      "by name only",
    ],
    [`${HOST}; if (["localhost", "127.0.0.1"].includes(host)) refuse(); await fetch(value)`, "by name only"],
    [`${RESOLVED}; if (isPrivateIp(address)) refuse(); await fetch(value)`, "medium .*a redirect leads"],
    [`${RESOLVED}; if (isPrivateIp(address)) refuse(); ${ONCE}`],
    [`${RESOLVED}; if (!ip.isPublic(address)) refuse(); ${ONCE}`],
    [`${RESOLVED}; if (inRange(address)) refuse(); ${ONCE}`],
    [`${RESOLVED}; if (blocked.check(address)) refuse(); ${ONCE}`],
    [`${RESOLVED}; if (ipaddr.process(address).range() !== "unicast") refuse(); ${ONCE}`],
    [
      `${HOST}; const all = await dns.promises.lookup(host, { all: true }); if (all.some((one) => inRange(one.address))) refuse(); ${ONCE}`,
    ],
    [
      `${HOST}; const all = net.isIP(host) ? [host] : await dns.promises.resolve4(host); for (const one of all) if (inRange(one)) refuse(); ${ONCE}`,
    ],
    [
      `${HOST}; if (inRange(host)) refuse(); let address; try { ({ address } = await dns.promises.lookup(host)); } catch {} if (address && inRange(address)) refuse(); ${ONCE}`,
    ],
    [`${LITERAL}; await axios.get(value, { httpAgent: agent, maxRedirects: 0 })`],
    [`${LITERAL}; await fetch(value, { dispatcher, redirect: "manual" })`],
    [`${LITERAL}; http.get(value, { agent })`],
    [
      `${LITERAL}; await axios.get(value, { httpAgent: agent, beforeRedirect: ({ hostname }) => inRange(hostname) && refuse() })`,
    ],
    [`${LITERAL}; await axios.get(value, { httpAgent: agent })`, "a redirect leads"],
    ["await axios.get(value, { httpAgent: useAgent(value), httpsAgent: useAgent(value) })"],
    ["await axios.create({ httpAgent: new RequestFilteringHttpAgent() }).get(value)"],
    [
      "await axios.get(value, { httpAgent: new RequestFilteringHttpAgent({ allowPrivateIPAddress: true }) })",
      "any host",
    ],
    ["await fetch(value, { agent: useAgent(value) })", "any host"],
    ["await axios.get(value, { httpAgent: new http.Agent({ keepAlive: true }) })", "any host"],
    ['await fetch(new URL(value, "https://api.test/v1/"))', "any host"],
    [
      'const url = new URL(value, "https://api.test/"); if (url.origin !== "https://api.test") refuse(); await fetch(url)',
    ],
    ['await axios.create({ baseURL: "https://api.test" }).get(value)', "any host"],
    ['await axios.create({ baseURL: "https://api.test", allowAbsoluteUrls: false }).get(value)'],
    ['if (!value.startsWith("/")) refuse(); await fetch(new URL(value, "https://api.test"))', "any host|lets"],
    ['if (!value.startsWith("/")) refuse(); await fetch("https://api.test" + value)'],
    ["await fetch(`https://#{value}.api.test/x`)", "part of the host"],
    ["if (!/^[a-z0-9-]+$/.test(value)) refuse(); await fetch(`https://#{value}.api.test/x`)"],
    ['const url = new URL("https://api.test"); url.pathname = value; await fetch(url)'],
    ['const url = new URL("https://api.test"); url.hostname = value; await fetch(url)', "any host"],
    [`${HOST}; if (host !== "api.test" && !host.endsWith(".api.test")) refuse(); await fetch(value)`],
    [`${HOST}; if (!host.includes("api.test")) refuse(); await fetch(value)`, "look-alike"],
    [
      'const url = new URL(value); if (url.hostname !== "localhost" && url.protocol !== "https:") refuse(); await fetch(url)',
      "any host",
    ],
    ['execFileSync("curl", ["-s", "--", value])', "any host"],
    ['execFileSync("curl", ["-s", "--data-raw", value, "https://api.test"])'],
    ['execFileSync("curl", ["-s", `https://api.test/?q=#{value}`])'],
    ['execFileSync("wget", ["-q", "--", value])', "any host"],
  ],
  PRELUDE,
);
