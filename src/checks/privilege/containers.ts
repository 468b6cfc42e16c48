// The rights that the package's Dockerfiles and Compose files give the server.
import type { Location } from "../../model/evidence.ts";
import type { Scan } from "../../model/scan.ts";

export interface ContainerFact {
  kind: "root" | "user" | "privileged";
  /** The line that says so. */
  code: string;
  location: Location;
}

const FOR_RELEASE = /^((docker|deploy\w*|container)\/)?[^/]+$/i;
const FOR_DEVELOPMENT =
  /(^|[/._-])(tests?|e2e|examples?|samples?|fixtures?|dev|devcontainer|ci|docs?|evals?|bench\w*|build(er)?)([/._-]|$)/i;
const UNPRIVILEGED_IMAGE = /nonroot|rootless|unprivileged|chainguard|bitnami/i;
const PRIVILEGE = /^\s*(privileged:\s*["']?true|pid:\s*["']?host|-\s*["']?(\S*docker\.sock:|\/:\/|(CAP_)?SYS_ADMIN\b))/;

type Line = Pick<ContainerFact, "code" | "location">;

function linesOf(file: string, text: string): Line[] {
  return text
    .replace(/^\uFEFF/, "")
    .split(/\r\n?|\n/)
    .map((code, index) => ({ code, location: { file, line: index + 1, column: 1 } }));
}

/** The last stage decides, and it inherits the user of the stage that it starts from. */
function userOf(lines: Line[]): ContainerFact[] {
  const stages = new Map<string, ContainerFact>();
  let current: ContainerFact | undefined;
  let name = "";
  let continued = false;
  for (const line of lines) {
    if (/^\s*(#|$)/.test(line.code)) continue;
    const [keyword = "", ...words] = continued
      ? []
      : line.code
          .trim()
          .split(/\s+/)
          .filter((word) => !word.startsWith("--"));
    const [first = ""] = words;
    continued = line.code.trimEnd().endsWith("\\");
    if (/^from$/i.test(keyword) && (words.length === 1 || /^as$/i.test(words[1] ?? ""))) {
      current = stages.get(first.toLowerCase()) ?? { ...line, kind: UNPRIVILEGED_IMAGE.test(first) ? "user" : "root" };
      name = words[2]?.toLowerCase() ?? "";
    } else if (/^user$/i.test(keyword))
      current = { ...line, kind: /^["']?(root|0)\b(?![\w-])/.test(first) ? "root" : "user" };
    if (current && name) stages.set(name, current);
  }
  return current ? [current] : [];
}

/** Only a service that is built from the package is the server: the others are its databases and the like. */
function privilegesOf(lines: Line[]): ContainerFact[] {
  const start = lines.findIndex(({ code }) => /^services:/.test(code));
  const body = start < 0 ? [] : lines.slice(start + 1).filter(({ code }) => !/^\s*(#|$)/.test(code));
  const indentOf = ({ code }: Line) => code.length - code.trimStart().length;
  const services: Line[][] = [];
  for (const line of body) {
    if (indentOf(line) === 0) break;
    if (indentOf(line) === indentOf(body[0] as Line)) services.push([]);
    services.at(-1)?.push(line);
  }
  return services
    .filter((service) => service.some(({ code }) => /^\s*build:/.test(code)))
    .flatMap((service) => service.filter(({ code }) => PRIVILEGE.test(code)))
    .map((line) => ({ ...line, kind: "privileged" }));
}

export const releaseContainers = ({ containers }: Scan): Scan["containers"] =>
  containers.filter(({ file }) => FOR_RELEASE.test(file) && !FOR_DEVELOPMENT.test(file));

export function containerFacts(scan: Scan): ContainerFact[] {
  return releaseContainers(scan)
    .flatMap(({ file, text }) => (/\.ya?ml$/i.test(file) ? privilegesOf : userOf)(linesOf(file, text)))
    .map((fact) => ({ ...fact, code: fact.code.trim().slice(0, 200) }));
}
