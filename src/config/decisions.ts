import { couldRaise } from "../model/deep.ts";
import type { Finding, PersonAnswer, Report, Review, Subject, SuppressedFinding } from "../model/review.ts";
import type { Answer, Config, Scope, Suppression } from "./config.ts";

type Named = Pick<Subject, "name" | "version" | "configured">;
type Warnings = NonNullable<Report["warnings"]>;

/** Applies a config to the reviews of one run, and then says which of its entries did nothing. */
export class Decisions {
  readonly #config: Config;
  readonly #today: string;
  readonly #used = new Set<Suppression>();

  /** `today` is `YYYY-MM-DD`. */
  constructor(config: Config, today: string) {
    this.#config = config;
    this.#today = today;
  }

  suppress(subject: Named, all: Finding[]): Pick<Review, "findings" | "suppressed"> {
    const candidates = this.#config.suppressions.filter((entry) => this.#holds(entry, subject));
    const findings: Finding[] = [];
    const suppressed: SuppressedFinding[] = [];
    for (const finding of all) {
      // A project chooses its entries' names, so those do not stand for the code.
      const isOwn = ({ server }: Scope) =>
        subject.configured?.scope !== "project" ||
        finding.rule.startsWith("config/") ||
        [subject.configured.runs, "*"].includes(server);
      const fitting = candidates.filter((entry) => fits(entry, finding) && isOwn(entry));
      for (const entry of fitting) this.#used.add(entry);
      const [first] = fitting;
      if (!first) findings.push(finding);
      else
        suppressed.push({
          ...finding,
          suppression: { reason: first.reason, expires: first.expires, source: first.source },
        });
    }
    return { findings, suppressed };
  }

  /** By checklist id. An answer for one server comes before one for all. */
  answersFor(subject: Named): Record<string, PersonAnswer> {
    const answers = this.#config.answers.filter((entry) => this.#holds(entry, subject));
    answers.sort((a, b) => Number(b.server === "*") - Number(a.server === "*"));
    return Object.fromEntries(answers.map(({ item, status, note, source }) => [item, { status, note, source }]));
  }

  /** One config serves many servers, so an entry is judged only by a run that reviews the server that it names. */
  warnings(reviews: Review[]): Warnings {
    const warn = <Entry extends Scope>(
      noun: string,
      entries: Entry[],
      unused: (entry: Entry, named: Review[]) => string | null,
    ) =>
      entries.flatMap((entry) => {
        const named = reviews.filter(({ subject }) => isFor(entry.server, subject));
        const problem =
          named.length === 0
            ? misnamed(entry, reviews)
            : (this.#lapse(entry, named) ?? (entry.server !== "*" && unused(entry, named)));
        return problem ? { source: entry.source, message: `This ${noun} ${problem}.` } : [];
      });
    const scanners = reviews.flatMap((review) => review.scanners);
    const suppressions = this.#config.suppressions.filter(({ rule }) => couldRaise(rule ?? "", scanners));
    return [
      ...warn("suppression", suppressions, (entry) =>
        this.#used.has(entry) ? null : `matches no finding of ${entry.server}. Remove or correct it`,
      ),
      ...warn("answer", this.#config.answers, unusedAnswer),
    ];
  }

  #holds({ server, version, expires }: Scope, subject: Named): boolean {
    const isCurrent = expires === null || expires >= this.#today;
    return isCurrent && isFor(server, subject) && (version === null || version === subject.version);
  }

  #lapse({ expires, version }: Scope, named: Review[]): string | null {
    if (expires !== null && expires < this.#today)
      return `expired on ${expires}, and no longer applies. Renew or remove it`;
    if (version === null || named.some(({ subject }) => subject.version === version)) return null;
    return `is for version ${version}, and does not apply to ${named[0]?.subject.version ?? "this one"}. Renew or remove it`;
  }
}

/** An entry of a client's config goes by its key, and by the package that it runs. */
const isFor = (server: string, { name, configured }: Named) => ["*", name, configured?.runs].includes(server);

/** A server goes by several names, and only its package's counts. */
function misnamed({ server }: Scope, reviews: Review[]): string | null {
  const meant = reviews.find(({ subject: { name, target }, server: own }) =>
    [name, name.split("/").at(-1), target, own.name].some((it) => it?.toLowerCase() === server.toLowerCase()),
  );
  return meant
    ? `names ${server}, and does not apply. If it is for ${meant.subject.name}, give that as its "server"`
    : null;
}

/** A finding that has spread to another tool is no longer the one that was accepted. */
function fits({ fingerprint, rule, tools, file }: Suppression, finding: Finding): boolean {
  return (
    (fingerprint === null || fingerprint === finding.fingerprint) &&
    (rule === null || rule === finding.rule) &&
    (file === null ||
      finding.location.file === file ||
      (file.endsWith("/") && finding.location.file.startsWith(file))) &&
    (tools === null || (finding.tools.length > 0 && finding.tools.every((tool) => tools.includes(tool))))
  );
}

function unusedAnswer({ item }: Answer, named: Review[]): string | null {
  const items = named.flatMap(({ checklist }) => checklist.filter(({ id }) => id === item));
  if (items.some(({ answer }) => answer)) return null;
  return `was not used: ${item} is ${items[0]?.status ?? "not-checked"}, and only an item that needs a person takes one`;
}
