import type { CredentialSummary } from "../../model/review.ts";
import { counted, noneWords, scannerWords } from "../wording.ts";
import { type Block, code, facts, list, listing, names, paragraph, type Section, section, table } from "./blocks.ts";
import type { Context } from "./context.ts";

const MOST_NAMES = 60;

const SOURCE_WORDS: Record<CredentialSummary["source"], string> = {
  environment: "environment",
  flag: "command line",
  file: "a file",
  argument: "a tool's argument",
  request: "each caller",
};

const orNone = (blocks: Block[], none: string) => (blocks.length > 0 ? blocks : paragraph(none));

export function inventory(context: Context): Section[] {
  const { server, scanners } = context.review;
  const consequential = server.tools.filter((tool) => tool.consequential).map(({ name }) => name);
  const others = server.tools.filter((tool) => !tool.consequential).map(({ name }) => name);
  const settings = server.environment.filter(({ credential }) => !credential).map(({ name }) => name);
  const hosts = server.hosts.map(({ host, tools, location }) => [
    code(host),
    tools.length > 0 ? names(tools, 4) : "start-up",
    context.place(location),
  ]);
  const runs = scanners.map(scannerWords);
  const tools = [
    ...paragraph(
      server.tools.length > 0
        ? `${counted(server.tools.length, "tool")}, of which ${consequential.length} ${consequential.length === 1 ? "was" : "were"} seen to act, use a credential or touch what the caller names.`
        : "",
    ),
    ...facts([
      ["Consequential", names(consequential, MOST_NAMES)],
      ["Others", names(others, MOST_NAMES)],
    ]),
  ];
  const blocks = [
    ...section("Tools", tools),
    ...section("Credentials", orNone(credentials(context), noneWords("credential", context.review))),
    ...section("Other environment variables", paragraph(names(settings, MOST_NAMES))),
    ...section(
      "Outbound hosts",
      orNone(table(["Host", "Called by", "Location"], hosts), noneWords("fixed host", context.review)),
    ),
    ...section("Outside scanners", orNone(list(runs), "None was run.")),
  ];
  return section("Tools, credentials and hosts", blocks, { id: context.anchor("inventory") });
}

function credentials({ review, place }: Context): Block[] {
  const rows = review.server.credentials.map(({ name, source, location, storage, lifetime, sentTo, revoke }) => [
    code(name),
    [`${SOURCE_WORDS[source]}, `, place(location)],
    `${storage === "file" ? "on disk" : "in memory"}${lifetime === "unknown" ? "" : `, ${lifetime}`}`,
    names(sentTo, 3),
    revoke,
  ]);
  return table(["Credential", "Source", "Held", "Sent to", "To revoke it"], rows);
}

export function recommendations({ review, anchor }: Context): Section[] {
  const blocks = review.recommendations.flatMap(({ title, why, snippet, language }) =>
    section(title, [...paragraph(why), ...listing(snippet, language)]),
  );
  return section("Recommended configuration", orNone(blocks, "This review has no setting to recommend."), {
    id: anchor("configuration"),
  });
}
