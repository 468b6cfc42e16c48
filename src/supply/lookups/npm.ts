import { isWellKnown } from "../../checks/supply/well-known.ts";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import {
  type Advisory,
  isUnknown,
  type Release,
  type TreePackage,
  type Unknown,
  type Upkeep,
} from "../../model/supply.ts";
import type { Question } from "../../sources/lookups.ts";
import { withoutCredentials } from "../../sources/net/get.ts";
import { pickVersion } from "../../sources/npm/pick-version.ts";
import { BRIEF_METADATA } from "../../sources/npm/registries.ts";
import { readNpmSettings, registryFor } from "../../sources/npm/settings.ts";
import { dependencySpec, isExactVersion, isPackageName } from "../../sources/npm/spec.ts";
import type { Source } from "../../sources/source.ts";
import { at, entriesAt, isFields, parseOrNull, textAt } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { fromBulkAnswer } from "../advisories/npm.ts";
import type { SupplyContext } from "../context.ts";
import { INSTALL_HOOKS } from "../install/npm-hooks.ts";
import { type Asked, npmDependencies } from "../manifests.ts";
import { DAY_MS, HOUR_MS, type Lookups } from "./lookups.ts";
import { npmRelease } from "./npm-release.ts";
import { ownRegistriesOf } from "./own-registries.ts";
import { dayOf, PRIVATE, type Registry, type Used } from "./registry.ts";
import { type Picked, resolveTree, type Wish } from "./resolve.ts";
import { isPublic } from "./services.ts";

/** The little of a package's metadata that resolving needs. */
interface Brief {
  modified: string | null;
  tags: Record<string, string>;
  releases: Record<string, { deprecated: string | null; installs: boolean; needs: [key: string, spec: string][] }>;
}

const FOR_ONE_SYSTEM =
  /[-/](aix|android|darwin|freebsd|linux\w*|netbsd|openbsd|openharmony|sunos|win32|windows|wasm32)(-|$)/;

/** Of the optional packages that hold one program for each system, npm installs only this system's. */
const isForAnotherSystem = (name: string) =>
  FOR_ONE_SYSTEM.test(name) && !name.includes(`${process.platform}-${process.arch}`);

export class NpmRegistry implements Registry {
  readonly #settings = readNpmSettings();
  readonly #briefs = new Map<string, Promise<Brief | Unknown>>();
  /** The scopes that the project takes from a registry that is neither public nor the user's. */
  readonly #ownScopes: string[];

  constructor(
    source: Source,
    private readonly context: SupplyContext,
    readonly lookups: Lookups,
  ) {
    const isForeign = ([scope, address]: [string, string]) =>
      !isPublic(address) && !this.#isUsers(`${scope}/`, `${address}/`);
    this.#ownScopes = ownRegistriesOf(source)
      .filter(isForeign)
      .map(([scope]) => scope);
  }

  registryOf(name: string): URL {
    return registryFor(name, this.#settings);
  }

  /** Null where the answer is not JSON. */
  async request(
    registry: URL,
    route: string,
    signal: AbortSignal,
    more: { accept?: string; body?: object } = {},
  ): Promise<unknown> {
    const { askRegistry } = await import("../../sources/npm/request.ts");
    const request = {
      url: new URL(`./${route}`, registry),
      registry,
      settings: this.#settings,
      label: shown(route),
      signal,
    };
    return parseOrNull(
      (
        await askRegistry({ ...request, accept: "application/json", mostBytes: SOURCE_LIMITS.metadataBytes, ...more })
      ).toString(),
    );
  }

  release(name: string, version: string): Promise<Release | Unknown> {
    return npmRelease(this, name, version);
  }

  resolve(asked: Asked[]) {
    const roots = asked.filter(({ name, npm }) => !npm?.optional || !isForAnotherSystem(name));
    const registries = Object.keys(this.#settings)
      .filter((key) => /(^|:)registry$/.test(key))
      .sort();
    const setUp = JSON.stringify([registries.map((key) => [key, this.#settings[key]]), this.#ownScopes]);
    return resolveTree(roots, `npm ${setUp}`, this.lookups, (wish) => this.#pick(wish));
  }

  async upkeep({ name, version, address }: Used): Promise<Upkeep | Unknown> {
    const brief = await this.#brief(name, address);
    if (isUnknown(brief)) return brief;
    return { name, lastReleased: brief.modified, deprecated: textAt(brief.releases, version, "deprecated") };
  }

  async installs({ name, version, address }: Used): Promise<boolean | null> {
    const brief = isForAnotherSystem(name) ? null : await this.#brief(name, address);
    return brief === null ? false : ((at(brief, "releases", version, "installs") as boolean | undefined) ?? null);
  }

  isPublic(one: Pick<TreePackage, "name" | "address">): boolean {
    const registry = this.registryOf(one.name);
    // With a login, a scoped package of the public registry may be a private one.
    const hasLogin = Object.keys(this.#settings).some((key) => key.startsWith(`//${registry.host}/`));
    return isPublic(registry.href) && this.#mayAsk(one) && !(hasLogin && one.name.startsWith("@"));
  }

  async advisories(packages: TreePackage[]) {
    const result = {
      found: [] as Advisory[],
      sources: [] as string[],
      gaps: [] as string[],
      answered: [] as TreePackage[],
    };
    const askable = packages.filter((one) => this.#mayAsk(one));
    for (const address of new Set(askable.map(({ name }) => this.registryOf(name).href))) {
      const url = new URL(address);
      const own = askable.filter(({ name }) => this.registryOf(name).href === address);
      const body = new Map<string, string[]>();
      for (const { name, version } of own) body.set(name, [...(body.get(name) ?? []), version]);
      const kept = {
        question: ["npm-advisories", withoutCredentials(url).href, JSON.stringify([...body])] satisfies Question,
        freshMs: HOUR_MS,
      };
      const found = await this.lookups.ask(
        { name: "The registry's advisory service", url, optional: true },
        kept,
        async (signal) =>
          fromBulkAnswer(
            await this.request(url, "-/npm/v1/security/advisories/bulk", signal, { body: Object.fromEntries(body) }),
            own,
          ),
      );
      if (isUnknown(found)) result.gaps.push(found.unknown);
      else {
        result.found.push(...found);
        // A private registry may answer "none" without having any advisories to look in.
        if (!isPublic(address) && found.length === 0)
          result.gaps.push(`${shown(url.host)} named no advisory, but is not known to hold any.`);
        else {
          result.sources.push(url.host);
          result.answered.push(...own);
        }
      }
    }
    return result;
  }

  async fetch({ name, version, address }: TreePackage): Promise<string | null> {
    if (!this.#mayAsk({ name, address }) || !isExactVersion(version)) return null;
    const npm = await this.context.npm();
    const service = { name: "The registry", url: this.registryOf(name) };
    const fetched = await this.lookups.ask(service, null, () => npm.fetchPackage({ name, wanted: version }));
    return isUnknown(fetched) ? null : fetched.root;
  }

  /** Whether the user's registry for that name is the one that the project takes it from, as far as can be told. */
  #mayAsk({ name, address }: Pick<TreePackage, "name" | "address">): boolean {
    if (!isPackageName(name) || this.#ownScopes.includes(name.split("/")[0] ?? "")) return false;
    if (address) return isPublic(address) || this.#isUsers(name, address);
    return !this.#ownScopes.includes("") || isWellKnown("npm", name);
  }

  #isUsers(name: string, address: string): boolean {
    return address.startsWith(withoutCredentials(this.registryOf(name)).href);
  }

  async #pick({ name, wanted }: Wish): Promise<Picked | Unknown> {
    if (!dependencySpec(name, wanted)) return { unknown: "It does not come from a registry." };
    const brief = await this.#brief(name);
    if (isUnknown(brief)) return brief;
    const version = pickVersion(brief, wanted);
    const release = version && brief.releases[version];
    if (!release) return { unknown: "The registry has no version that fits." };
    const needs = release.needs.map(([key, spec]) => dependencySpec(key, spec) ?? { name: key, wanted: spec });
    return { version, installs: release.installs, needs };
  }

  #brief(name: string, address: string | null = null): Promise<Brief | Unknown> {
    if (!this.#mayAsk({ name, address })) return Promise.resolve(PRIVATE);
    const url = this.registryOf(name);
    const kept = { question: ["npm-brief", name, url.host + url.pathname] satisfies Question, freshMs: DAY_MS };
    const brief =
      this.#briefs.get(name) ??
      this.lookups.ask({ name: "The registry", url }, kept, async (signal) =>
        toBrief(await this.request(url, name.replace("/", "%2f"), signal, { accept: BRIEF_METADATA })),
      );
    this.#briefs.set(name, brief);
    return brief;
  }
}

function toBrief(answer: unknown): Brief | null {
  if (!isFields(at(answer, "versions"))) return null;
  const releases = entriesAt(answer, "versions")
    .filter(([version]) => isExactVersion(version))
    .map(([version, manifest]) => {
      const needs = npmDependencies(manifest).filter(
        ({ key, section }) => section !== "optionalDependencies" || !isForAnotherSystem(key),
      );
      const installs =
        at(manifest, "hasInstallScript") === true || INSTALL_HOOKS.some((hook) => at(manifest, "scripts", hook));
      return [
        version,
        {
          deprecated: textAt(manifest, "deprecated")?.slice(0, 200) || null,
          installs,
          needs: needs.map(({ key, spec }) => [key, spec]),
        },
      ];
    });
  return {
    modified: dayOf(textAt(answer, "modified") ?? textAt(answer, "time", "modified")),
    tags: Object.fromEntries(
      entriesAt(answer, "dist-tags").filter(([, it]) => typeof it === "string"),
    ) as Brief["tags"],
    releases: Object.fromEntries(releases),
  };
}
