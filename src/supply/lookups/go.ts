import { isUnknown, type Release, type TreePackage, type Unknown, type Upkeep } from "../../model/supply.ts";
import { isImportPath } from "../../sources/go/module-path.ts";
import { isRetracted, ProxiedModule } from "../../sources/go/proxy.ts";
import { type GoSettings, matchesModule } from "../../sources/go/settings.ts";
import type { Question } from "../../sources/lookups.ts";
import { withoutCredentials } from "../../sources/net/get.ts";
import { isMissing } from "../../sources/net/request-error.ts";
import { shown } from "../../util/messages.ts";
import { DAY_MS, type Lookups } from "./lookups.ts";
import { dayOf, type Registry, type Used } from "./registry.ts";
import { isPublic } from "./services.ts";
import { commitOrNull } from "./statements.ts";

export class GoProxy implements Registry {
  constructor(
    private readonly settings: GoSettings,
    private readonly lookups: Lookups,
  ) {}

  release(name: string, version: string): Promise<Release | Unknown> {
    return this.#ask(name, `release ${version}`, async (module): Promise<Release> => {
      const { oldest, ...latest } = await latestOf(module, version);
      const [own, first] = await Promise.all([module.origin(version), module.origin(oldest ?? version)]);
      return {
        registry: module.base.host,
        publisher: null,
        publisherIsNew: false,
        maintainers: null,
        // The path of a later major version is younger than its project.
        firstReleased: oldest && !/[/.]v\d+$/.test(name) ? dayOf(first.time) : null,
        released: dayOf(own.time),
        ...latest,
        weeklyDownloads: { unknown: "A module proxy does not count downloads." },
        commit: commitOrNull(own.commit),
        signature: { unknown: "A module proxy does not sign its files." },
        provenance: { unknown: "Go has no provenance: a module is its repository's files." },
      };
    });
  }

  async resolve() {
    return { packages: [], gaps: [] };
  }

  async upkeep({ name, version }: Used): Promise<Upkeep | Unknown> {
    const latest = await this.#ask(name, `latest ${version}`, (module) => latestOf(module, version));
    if (isUnknown(latest)) return latest;
    return {
      name,
      lastReleased: latest.lastReleased,
      deprecated: latest.withdrawn && (latest.withdrawn.reason || "This version was retracted."),
    };
  }

  isPublic({ name }: Pick<TreePackage, "name">): boolean {
    const { proxies, noProxy, noChecksums } = this.settings;
    const first = proxies[0]?.place;
    return (
      first instanceof URL && isPublic(first.href) && !matchesModule(noProxy, name) && !matchesModule(noChecksums, name)
    );
  }

  /** Only the first proxy is asked. */
  async #ask<Answer>(
    name: string,
    what: string,
    work: (module: ProxiedModule) => Promise<Answer>,
  ): Promise<Answer | Unknown> {
    const url = this.settings.proxies[0]?.place;
    if (!(url instanceof URL) || matchesModule(this.settings.noProxy, name) || !isImportPath(name)) {
      return { unknown: "Your Go settings keep it from every proxy." };
    }
    const kept = {
      question: ["go-facts", withoutCredentials(url).href, name, what] satisfies Question,
      freshMs: DAY_MS,
    };
    return this.lookups.ask({ name: "The module proxy", url }, kept, (signal) =>
      work(new ProxiedModule(url, name, name, signal)),
    );
  }
}

/** A module's author withdraws it, or a version of it, in the go.mod of the latest version. */
async function latestOf(
  module: ProxiedModule,
  version: string,
): Promise<Pick<Release, "lastReleased" | "withdrawn"> & { oldest: string | null }> {
  const versions = await module.versions();
  const latest = versions.at(-1) ?? (await module.resolve("latest"));
  const [{ time }, goMod] = await Promise.all([
    module.origin(latest),
    module.goMod(latest).catch((error) => (isMissing(error) ? "" : Promise.reject(error))),
  ]);
  const moduleLine = goMod.search(/^module\b/m);
  const head = goMod.slice(0, goMod.indexOf("\n", moduleLine) + 1 || goMod.length);
  const notice = /\/\/ *Deprecated: *(.*)/.exec(head)?.[1];
  const retracted = isRetracted(goMod, version) ? ({ how: "retracted", reason: "" } as const) : null;
  return {
    oldest: versions.filter((it) => !it.includes("-"))[0] ?? null,
    lastReleased: dayOf(time),
    withdrawn: notice === undefined ? retracted : { how: "deprecated", reason: shown(notice) },
  };
}
