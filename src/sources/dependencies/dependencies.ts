import { TargetError } from "../../model/errors.ts";
import type { NotChecked } from "../../model/package.ts";
import type { Sdk } from "../../model/review.ts";
import { shown } from "../../util/messages.ts";
import type { Clients } from "../clients.ts";
import { type Ecosystem, ecosystemOfLanguage } from "../code-files.ts";
import type { Source } from "../source.ts";
import type { Finder } from "./finder.ts";
import { GoFinder } from "./go.ts";
import { mount } from "./mount.ts";
import { NpmFinder } from "./npm.ts";
import { PythonFinder } from "./python.ts";

/** The dependencies of one package. */
export class Dependencies {
  readonly #source: Source;
  readonly #finders: Record<Ecosystem, Finder>;
  readonly #own: Ecosystem;
  readonly #sdks = new Map<string, Promise<Sdk>>();

  constructor(source: Source, clients: Clients) {
    this.#source = source;
    this.#own = source.package.ecosystem === "unknown" ? "npm" : source.package.ecosystem;
    this.#finders = {
      npm: new NpmFinder(source, clients),
      pypi: new PythonFinder(source, clients),
      go: new GoFinder(source, clients),
    };
  }

  /** Adds a dependency to the package, or says why it cannot be had. */
  async mount(wanted: string): Promise<NotChecked | null> {
    const pkg = this.#source.package;
    try {
      const { name, notes = [], ...obtained } = await this.#finders[this.#own].obtain(wanted);
      if (Object.hasOwn(pkg.dependencies, name)) return null;
      pkg.skipped.push(...notes);
      mount(pkg, name, obtained);
      return null;
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      return { what: `the dependency ${shown(wanted)}, which may hold tools`, why: error.message };
    }
  }

  lookUpLikelySdks(): void {
    // A failure surfaces if the answer turns out to be needed.
    for (const name of this.#finders[this.#own].likelySdks()) this.sdk({ name, inlined: false }).catch(() => {});
  }

  /** The server's `language` says whose name it is: npm and PyPI both have a fastmcp. */
  async sdk({ name, inlined }: { name: string; inlined: boolean }, language?: string): Promise<Sdk> {
    const ecosystem = (language && ecosystemOfLanguage(language)) || this.#own;
    const finder = this.#finders[ecosystem];
    // What is installed or locked today says nothing of what was bundled.
    if (inlined) return { name, version: null, versionFrom: "inlined", range: finder.rangeOf(name) };
    const lookup = this.#sdks.get(`${ecosystem}:${name}`) ?? finder.sdk(name);
    this.#sdks.set(`${ecosystem}:${name}`, lookup);
    return lookup;
  }
}
