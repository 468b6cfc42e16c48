import type { Location } from "../../model/evidence.ts";
import type { Scan } from "../../model/scan.ts";
import { defineCheck } from "../check.ts";
import { releaseContainers } from "../privilege/containers.ts";
import { hostInText, noted, runsDownload } from "./common.ts";

interface Instruction {
  keyword: string;
  text: string;
  location: Location;
}

const UNVERIFIED = /\bcurl\b[^|;&]{0,300} (-[a-zA-Z]*k[a-zA-Z]*|--insecure)\b|--no-check-certificate/;
const PLAIN_HTTP = /\bhttp:\/\/(?!localhost|127\.)/;

/** With continued lines and here-documents joined. */
function instructionsIn(file: string, content: string): Instruction[] {
  const continues = /^# *escape *= *`/m.test(content.slice(0, 200)) ? "`" : "\\";
  const instructions: Instruction[] = [];
  let open: Instruction | undefined;
  let delimiter: string | undefined;
  for (const [index, raw] of content.split(/\r\n?|\n/).entries()) {
    const line = raw.trim();
    if (/^(#|$)/.test(line)) continue;
    const [, keyword = "", rest = ""] = /^(\w+)\s*(.*)/.exec(line) ?? [];
    const current = open ?? {
      keyword: keyword.toUpperCase(),
      text: "",
      location: { file, line: index + 1, column: 1 },
    };
    if (!open) instructions.push(current);
    const goesOn = line.endsWith(continues);
    current.text += `${(open ? line : rest).slice(0, goesOn ? -1 : undefined).replace(/\s+/g, " ")}${delimiter && !goesOn ? " ; " : " "}`;
    delimiter = line === delimiter ? undefined : (delimiter ?? /<<-?["']?(\w+)/.exec(line)?.[1]);
    open = goesOn || delimiter ? current : undefined;
  }
  return instructions;
}

export function dockerfilesIn(scan: Scan): Instruction[][] {
  return releaseContainers(scan)
    .filter(({ file }) => !/\.ya?ml$/i.test(file))
    .map(({ file, text }) => instructionsIn(file, text));
}

/** The images from outside, with the defaults of build arguments filled in. */
export function baseImages(instructions: Instruction[]): (Instruction & { image: string })[] {
  const defaults = new Map<string, string>();
  const stages = new Set(["scratch"]);
  return instructions.flatMap((instruction) => {
    const [first = "", , stage] = instruction.text.split(" ").filter((word) => word && !word.startsWith("--"));
    const [name = "", value] = first.split("=");
    if (instruction.keyword === "ARG" && value) defaults.set(name, value.replace(/["']/g, ""));
    if (instruction.keyword !== "FROM") return [];
    const image = first.replace(/\$\{?(\w+)\}?/g, (whole, variable) => defaults.get(variable) ?? whole);
    const isOutside = !stages.has(image.toLowerCase());
    if (stage) stages.add(stage.toLowerCase());
    return isOutside ? [{ ...instruction, image }] : [];
  });
}

export default defineCheck({
  id: "supply/container-build",
  title: "Its image is built from things that can change",
  answers: ["G5"],
  cwe: [494],
  guide: {
    impact: "Two builds of the same Dockerfile can hold different code, and whoever serves a download decides which.",
    owasp: ["MCP04:2025", "A03:2025", "A08:2025"],
    why: "A base image with no version, and a script or file that is fetched with no checksum, are outside all review. Over plain HTTP, anyone on the way can replace them.",
    severity:
      "Medium for a download that is run or added over plain HTTP or with certificates ignored. Low for any other script that is piped into a shell or file that is added with no checksum. Info for a base image with no version.",
    example: {
      language: "dockerfile",
      before: "FROM node\nRUN curl -fsSL https://example.com/install.sh | sh",
      after: "FROM node:22.12-slim\nADD --checksum=sha256:… https://example.com/install.sh .\nRUN sh install.sh",
    },
    limits: ["The base image itself is not opened.", "Files for tests and development are left out, by their paths."],
  },
  *run(_server, { scan }) {
    for (const instructions of dockerfilesIn(scan)) {
      for (const { image, location } of baseImages(instructions)) {
        if (/[$@{]|:(?!latest$)[^/]+$/.test(image)) continue;
        yield noted("base image", location, "any version", {
          severity: "info",
          message: `Its base image \`${image.slice(0, 100)}\` has no fixed version.`,
          fix: `FROM ${image.slice(0, 100).replace(/:latest$/, "")}:<version>@sha256:<digest>`,
        });
      }
      for (const { keyword, text, location } of instructions) {
        const isAdded = keyword === "ADD" && /(^| )https?:\/\//.test(text) && !/--checksum=|#[0-9a-f]{40}/.test(text);
        const download = keyword === "RUN" ? text.split(/&&|;/).find(runsDownload) : isAdded ? text : undefined;
        if (!download) continue;
        const host = hostInText(download) ?? "the network";
        const isOpen = PLAIN_HTTP.test(download) || UNVERIFIED.test(download);
        yield noted(host, location, `from ${host}`, {
          severity: isOpen ? "medium" : "low",
          message: `Its Dockerfile ${isAdded ? "adds a file" : "runs a script"} from ${host} with no checksum${isOpen ? ", over a connection that is not verified" : ""}.`,
          fix: "Fetch a fixed version over HTTPS with ADD --checksum=sha256:…",
        });
      }
    }
  },
});
