import { Command } from "commander";
import { RULES } from "../../catalogue.ts";
import { QUESTIONS } from "../../checks/review/questions.ts";
import { type ExplainOptions, renderExplanation, renderQuestion, renderRuleList } from "../../report/explain.ts";
import { parseArguments } from "../arguments.ts";
import type { Context } from "../context.ts";
import { EXIT } from "../exit-code.ts";
import { CommandError } from "../messages.ts";
import { writeStream } from "../output.ts";
import { lookOf } from "../screen.ts";

export async function run(argv: string[], context: Context): Promise<number> {
  const { stdout, env } = context;
  const command = new Command("mcpassay explain")
    .description("Say what a rule finds, why it matters, how to fix it, and what it cannot see.")
    .argument("[rule]", "a rule (input/ssrf or ssrf), an area (input) or a checklist item (D4); none lists them all");
  const parsed = await parseArguments(command, argv, context);
  if (!parsed) return EXIT.ok;
  await writeStream(stdout, explanationOf(parsed.operands[0], lookOf(stdout, env)));
  return EXIT.ok;
}

function explanationOf(name: string | undefined, look: ExplainOptions): string {
  if (name === undefined) return renderRuleList([...RULES], look);
  const wanted = name.toLowerCase().replace(/\/$/, "");
  const item = wanted.toUpperCase();
  const rules = RULES.filter(
    ({ id, answers }) => id === wanted || id.split("/").includes(wanted) || answers.includes(item),
  );
  if (rules[0]) return rules.length === 1 ? renderExplanation(rules[0], look) : renderRuleList(rules, look);
  if (QUESTIONS[item]) return renderQuestion(item, QUESTIONS[item], look);
  if (wanted.startsWith("semgrep/")) throw new CommandError(`${name} is one of your Semgrep rules: see its own file`);
  const near = rulesNear(wanted).slice(0, 3);
  const hint = near.length > 0 ? ` (did you mean ${near.join(" or ")}?)` : "";
  throw new CommandError(`there is no rule '${name}'${hint}. Run mcpassay explain for the list`);
}

/** The ids with a word, after the area, that starts as this name does. */
function rulesNear(name: string): string[] {
  const start = name.split("/").at(-1)?.slice(0, 4);
  const wordsOf = (id: string) => id.split(/[/-]/).slice(1);
  return RULES.map(({ id }) => id).filter(
    (id) => start && wordsOf(id).some((word) => word.startsWith(start) || (word.length > 2 && start.startsWith(word))),
  );
}
