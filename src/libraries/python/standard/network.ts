// Addresses, requests, sockets and mail in the standard library.
import { arg, everything, first, literal, type Member, maker, named, param } from "../../define.ts";
import {
  anyOf,
  client,
  harmless,
  inert,
  library,
  mixes,
  native,
  pathAt,
  pure,
  requests,
  service,
  submodule,
} from "../shapes.ts";

/** `Request(url)` stands for its URL, and keeps the rest under these names. */
const opens = requests(param(0, "url"), {
  data: first(param(1, "data"), param(0, "url", "data")),
  method: first(param(0, "url", "method"), literal("GET")),
});
const resolves: Member = { carries: arg(0), step: { kind: "dns" } };
const connects = requests(literal(""), { host: first(arg(0, "0"), named("address", "0")) });

export default [
  library("urllib", {
    parse: submodule("urllib.parse"),
    request: submodule("urllib.request"),
  }),
  library("urllib.parse", {
    "urlparse|urlsplit": native("url-parse"),
    "urlunparse|urlunsplit": native("url-compose"),
    urljoin: native("url-join"),
    quote: native("url-quote"),
    "quote_plus|quote_from_bytes": { carries: arg(0), step: { kind: "url-encode" } },
    "unquote|unquote_plus|unquote_to_bytes": { carries: arg(0), step: { kind: "decode" } },
    urlencode: { mixes: true, step: { kind: "url-encode" } },
    "parse_qs|parse_qsl": native("url-query", mixes),
    "urldefrag|ParseResult|SplitResult": mixes,
  }),
  library("urllib.request", {
    Request: native("url-request"),
    urlopen: opens,
    urlretrieve: {
      ...opens,
      data: undefined,
      also: [{ text: pathAt(1, "filename"), effect: "file", action: "write" }],
    },
    build_opener: { returns: "Opener#" },
    "Opener#.open": opens,
    "url2pathname|pathname2url": { carries: arg(0) },
    "*Handler|*Processor|install_opener|getproxies.**": inert,
  }),
  harmless("http", { client: submodule("http.client"), server: submodule("http.server"), "cookies.**": mixes }),
  library("http.client", {
    "HTTPConnection|HTTPSConnection": { returns: "Connection#" },
    "Connection#.request": requests(param(1, "url"), {
      host: maker(param(0, "host")),
      method: param(0, "method"),
      data: param(2, "body"),
      traits: { "no-redirects": true },
    }),
    "Connection#.**": inert,
  }),
  library("http.server socketserver", {
    "HTTPServer|ThreadingHTTPServer|TCPServer|ThreadingTCPServer": native("http-server", { returns: "Server#" }),
    "Server#|BaseHTTPRequestHandler|SimpleHTTPRequestHandler.**": inert,
  }),
  library("socket", {
    gethostbyname: native("resolve-name", resolves),
    "getaddrinfo|gethostbyname_ex": native("resolve-name"),
    create_connection: { ...connects, returns: "Socket#" },
    socket: { returns: "Socket#" },
    "Socket#.connect|connect_ex": connects,
    "Socket#.send|sendall|sendto": service(),
    "Socket#.recv|recvfrom": service("read"),
    "Socket#.**": inert,
    "inet_aton|inet_pton|inet_ntoa|inet_ntop": mixes,
    [`${anyOf("gethostname getfqdn gethostbyaddr getservbyport setdefaulttimeout timeout gaierror error")}.**`]: inert,
  }),
  library("ipaddress", {
    "ip_address|IPv4Address|IPv6Address": native("ip-address"),
    "ip_network|IPv4Network|IPv6Network|ip_interface": native("ip-network"),
  }),
  harmless("ssl certifi truststore"),
  library("smtplib aiosmtplib", {
    "SMTP|SMTP_SSL": { returns: "Client#" },
    send: service("write"),
    "Client#.sendmail|send_message": service("write"),
    "Client#.**": inert,
  }),
  library("imaplib poplib imapclient aioimaplib", {
    "IMAP4|IMAP4_SSL|POP3|POP3_SSL|IMAPClient": { returns: "Client#" },
    ...client("Client#"),
    "Command|Time2Internaldate|ParseFlags": mixes,
    "Client#.store": service("write"),
    "Client#.expunge|dele": service("delete"),
  }),
  library("ftplib", { "FTP|FTP_TLS": { returns: "Client#" }, ...client("Client#") }),
  pure("email", { "**.add_header|add_attachment|add_related": mixes }),
  library("xmlrpc.client", {
    ServerProxy: { returns: "Client#" },
    "Client#.**": requests(maker(param(0, "uri")), { method: literal("POST"), data: everything }),
  }),
];
