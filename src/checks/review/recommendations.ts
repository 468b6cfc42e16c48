// Settings to paste. Names in them come from the reviewed code, so only plain ones are used, and only inside JSON.

import type { Finding, Recommendation, Subject } from "../../model/review.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { isAtLeast } from "../../model/severity.ts";
import { practicesOf } from "../conduct.ts";
import { isOffered, writes } from "../privilege/writing.ts";
import { exposuresOf } from "../transport/exposure.ts";
import { listed } from "../wording.ts";
import { credentialsOf } from "./credentials.ts";

const isPlain = (name: string) => /^[\w.-]{1,100}$/.test(name);
const isVariable = (name: string) => /^[A-Z][A-Z\d_]*$/.test(name);
const asJson = (title: string, why: string, value: object): Recommendation => ({
  title,
  why,
  language: "json",
  snippet: JSON.stringify(value, null, 2),
});

type Named = Pick<Subject, "name" | "version" | "target">;

function launchOf({ name, version, target }: Named, server: ServerMap): Recommendation[] {
  const registry = /^(npm|pypi):/.exec(target)?.[1];
  if (!registry || !version || !/^(@[\w.-]+\/)?\w[\w.-]*$/.test(name) || !/^[\w.+!-]+$/.test(version)) return [];
  const start =
    registry === "npm"
      ? { command: "npx", args: ["-y", `${name}@${version}`] }
      : { command: "uvx", args: [`${name}==${version}`] };
  const required = server.environment.filter(({ name, required }) => required && isVariable(name));
  const env = required.length ? { env: Object.fromEntries(required.map(({ name }) => [name, `\${${name}}`])) } : {};
  const why = "Without a version, each start may fetch code that nobody has reviewed. Add the arguments that you use.";
  return [asJson("Pin the version that was reviewed", why, { mcpServers: { [keyOf(name)]: { ...start, ...env } } })];
}

const keyOf = (name: string) =>
  name
    .split("/")
    .at(-1)
    ?.replace(/[^\w-]/g, "-") || "server";

function readOnlyMode(server: ServerMap): Recommendation[] {
  const writers = server.tools.filter((tool) => isOffered(tool) && writes(tool));
  const mode = practicesOf(server, "read-only-mode").find(
    ({ value }) => /read.?only/i.test(value) && isPlain(value),
  )?.value;
  if (!mode || !writers.length) return [];
  const why = `${listed(writers.map(({ name }) => name))} can change things. Review it again with this setting and --needs read, to see what is left.`;
  return [
    asJson("Turn on its read-only mode", why, mode.startsWith("-") ? { args: [mode] } : { env: { [mode]: "true" } }),
  ];
}

const IN_CLAUDE_CODE = "In Claude Code's settings";

export const isForClaudeCode = ({ why }: Recommendation): boolean => why.startsWith(IN_CLAUDE_CODE);

function permissions({ name }: Named, server: ServerMap, findings: Finding[]): Recommendation[] {
  const grave = findings.filter(
    ({ severity, confidence, needsNetwork }) => isAtLeast(severity, "high") && confidence !== "low" && !needsNetwork,
  );
  const tools = server.tools.filter((tool) => isOffered(tool) && isPlain(tool.name));
  const denied = tools.filter((tool) => grave.some((finding) => finding.tools.includes(tool.name)));
  const asked = tools.filter(
    (tool) =>
      !denied.includes(tool) &&
      (writes(tool) || findings.some((finding) => finding.advertised && finding.tools.includes(tool.name))),
  );
  const rules = (key: string, some: typeof tools) =>
    some.length ? { [key]: some.map((tool) => `mcp__${keyOf(name)}__${tool.name}`) } : {};
  if (!denied.length && !asked.length) return [];
  const why = `${IN_CLAUDE_CODE}, for a server that is named ${keyOf(name)}. Other clients have a switch for each tool.`;
  return [
    asJson(denied.length ? "Deny the tools with grave findings" : "Be asked before a tool acts", why, {
      permissions: { ...rules("deny", denied), ...rules("ask", asked) },
    }),
  ];
}

function listening(server: ServerMap): Recommendation[] {
  const env = exposuresOf(server).flatMap(({ listener, scope, credential }) => {
    const host = scope === "loopback" ? undefined : listener.hostSettings.find(isVariable);
    const token =
      credential.kind === "effective"
        ? undefined
        : listener.guards.credential.enabledBy.find((name) => credentialsOf(server).some((held) => held.name === name));
    return [...(host ? [[host, "127.0.0.1"]] : []), ...(token && isVariable(token) ? [[token, `\${${token}}`]] : [])];
  });
  if (!env.length) return [];
  return [
    asJson(
      "Close its listener to strangers",
      "Where you use its network transport, these settings narrow who can reach it.",
      { env: Object.fromEntries(env) },
    ),
  ];
}

/** No setting makes such a server fit to run, and a snippet that starts it would say otherwise. */
export const isPastHelp = (findings: Finding[]): boolean =>
  findings.some(({ severity, rule }) => severity === "critical" && !/^(input|transport)\//.test(rule));

export function recommendationsFor(subject: Named, server: ServerMap, findings: Finding[]): Recommendation[] {
  if (isPastHelp(findings)) return [];
  const container: Recommendation[] = findings.some(
    ({ rule, location }) => rule === "privilege/broad-rights" && /dockerfile|containerfile/i.test(location.file),
  )
    ? [
        {
          title: "Run its container without root",
          why: "Add these to `docker run`.",
          language: "sh",
          snippet: "--user 65534:65534 --cap-drop ALL --security-opt no-new-privileges",
        },
      ]
    : [];
  return [
    ...permissions(subject, server, findings),
    ...readOnlyMode(server),
    ...listening(server),
    ...container,
    ...launchOf(subject, server),
  ];
}
