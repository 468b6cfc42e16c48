import { isWellKnown } from "../../checks/supply/well-known.ts";
import { requirementOf } from "../../model/package.ts";
import {
  isUnknown,
  type Provenance,
  type Release,
  type TreePackage,
  type Unknown,
  type Upkeep,
} from "../../model/supply.ts";
import type { Question } from "../../sources/lookups.ts";
import { RequestError } from "../../sources/net/request-error.ts";
import type { Catalogue, Indexes } from "../../sources/python/indexes.ts";
import { distributionsIn } from "../../sources/python/installed.ts";
import { fromMetadata } from "../../sources/python/manifests.ts";
import { pickRelease } from "../../sources/python/pick-file.ts";
import { isDistributionName, newestFirst, normalName, parseRequirement } from "../../sources/python/requirement.ts";
import type { IndexFile } from "../../sources/python/simple-api.ts";
import type { Source } from "../../sources/source.ts";
import { readSavedText } from "../../util/disk.ts";
import { at, listAt, parseOrNull, textAt, textsIn } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { SUPPLY_LIMITS } from "../limits.ts";
import type { Asked } from "../manifests.ts";
import { applies, extrasOf } from "../markers.ts";
import { parseRepository } from "../repository.ts";
import { DAY_MS, type Lookups, Refusal, type Service } from "./lookups.ts";
import { dayOf, PRIVATE, type Registry, type Used } from "./registry.ts";
import { type Picked, resolveTree, type Wish } from "./resolve.ts";
import { isPublic } from "./services.ts";
import { covers, decodedStatement } from "./statements.ts";

const NAMES_AN_INDEX =
  /(?:^(?:-i|--(?:extra-)?index-url)[ =]+|^(?:extra-)?index-url *= *\[?["']|\[\[tool\.(?:uv\.index|poetry\.source)\]\][^[]{0,200}?url *= *["'])(\S+?)(?:["']|$)/gm;
const FORGES: Record<string, string> = { GitHub: "github", GitLab: "gitlab" };

export class PythonIndex implements Registry {
  readonly #catalogues = new Map<string, Promise<Catalogue | Unknown>>();
  readonly #service: Service;
  /** The direct dependencies that may come from an index of the project's own. */
  readonly #ownNames: Set<string>;

  constructor(
    private readonly source: Source,
    asked: Asked[],
    private readonly indexes: Indexes,
    private readonly addresses: URL[],
    private readonly lookups: Lookups,
  ) {
    this.#service = { name: "The index", url: addresses[0] ?? new URL("about:blank") };
    const settings = source.published
      ? []
      : ["pyproject.toml", "uv.toml", "requirements.txt"].map((file) => readSavedText(source.package.root, file) ?? "");
    const named = [...settings.join("\n").matchAll(NAMES_AN_INDEX)].map(([, address = ""]) => address);
    const hasOwn = named.some((address) => !this.#isUsers(address) && !isPublic(address));
    this.#ownNames = new Set(asked.map(({ name }) => name).filter((name) => hasOwn && !isWellKnown("pypi", name)));
  }

  async release(written: string, version: string): Promise<Release | Unknown> {
    const name = normalName(written);
    const catalogue = await this.#catalogue(name);
    if (isUnknown(catalogue)) return catalogue;
    const { files, status = "" } = catalogue;
    const file = pickRelease(files, `==${version}`)?.file;
    if (!file) return { unknown: "The index no longer lists this version." };
    const index = new URL(catalogue.indexes?.[0] ?? this.#service.url);
    const days = uploadDays(files);
    const versions = newestFirst([...new Set(files.map((it) => it.version))]);
    const wasAttested = files.some((it) => it.attested && it.version === versions[versions.indexOf(file.version) + 1]);
    const unattested: Release["provenance"] =
      file.attested === false
        ? wasAttested
          ? "dropped"
          : "none"
        : { unknown: `${shown(index.host)} does not pass on provenance.` };
    const route = `${name}/${encodeURIComponent(file.version)}`;
    const [about, provenance] = await Promise.all([
      this.#json("The index's JSON API", new URL(`../pypi/${route}/json`, index), "application/json", toAbout),
      file.attested
        ? this.#json(
            "The index's store of attestations",
            new URL(`../integrity/${route}/${encodeURIComponent(file.name)}/provenance`, index),
            "application/vnd.pypi.integrity.v1+json",
            (answer) => toProvenance(answer, file),
          )
        : unattested,
    ]);
    const { organisation = null, maintainers = [], yankedFor = "" } = isUnknown(about) ? {} : about;
    const how =
      (["quarantined", "deprecated", "archived"] as const).find((it) => it === status) ??
      (file.yanked ? "yanked" : null);
    return {
      registry: index.host,
      publisher: organisation,
      publisherIsNew: false,
      maintainers: maintainers.length > 0 ? maintainers : null,
      ...(isUnknown(about) && { accountsUnknown: about.unknown }),
      firstReleased: days[0] ?? null,
      released: dayOf(file.uploaded),
      lastReleased: days.at(-1) ?? null,
      withdrawn: how && { how, reason: how === "yanked" ? shown(yankedFor) : "" },
      weeklyDownloads: { unknown: "A Python index does not count downloads." },
      commit: null,
      signature: { unknown: "A Python index does not sign its files." },
      provenance,
    };
  }

  resolve(asked: Asked[]) {
    const pinned = (wish: Wish) => {
      const version = requirementOf(this.source.package, wish.name)?.version;
      return version ? { ...wish, wanted: `==${version}` } : wish;
    };
    const ranges = new Map(asked.map((it) => [it.name, pinned(it).wanted]));
    // One environment holds one version of each, so a direct dependency's range binds the whole tree.
    const pick = async (wish: Wish) =>
      this.#pick({ ...wish, wanted: [...new Set([wish.wanted, ranges.get(wish.name)])].filter(Boolean).join(",") });
    return resolveTree(asked.map(pinned), `pypi ${this.addresses} ${[...this.#ownNames]}`, this.lookups, pick);
  }

  async upkeep({ name, version, address }: Used): Promise<Upkeep | Unknown> {
    if (!this.#mayAsk(name, address)) return PRIVATE;
    // The page that it is made from runs to megabytes.
    const question: Question = ["pypi-upkeep", `${this.addresses}`, name, version];
    const known = this.lookups.kept<Upkeep>({ question, freshMs: DAY_MS });
    if (known) return known;
    const catalogue = await this.#catalogue(name);
    if (isUnknown(catalogue)) return catalogue;
    const { files, status = "active" } = catalogue;
    const own = files.filter((file) => file.version === version);
    const isYanked = own.length > 0 && own.every(({ yanked }) => yanked);
    const deprecated = status !== "active" ? `The project is ${status}.` : isYanked ? "This version was yanked." : null;
    const upkeep = { name, lastReleased: uploadDays(files).at(-1) ?? null, deprecated };
    this.lookups.keep(question, upkeep);
    return upkeep;
  }

  isPublic({ name, address }: Pick<TreePackage, "name" | "address">): boolean {
    if (address) return isPublic(address);
    return !this.#ownNames.has(name) && this.addresses.every(({ href }) => isPublic(href));
  }

  async fetch({ name, version, address }: TreePackage): Promise<string | null> {
    if (!this.#mayAsk(name, address)) return null;
    const fetched = await this.lookups.ask(this.#service, null, () => this.indexes.fetchPackage(name, `==${version}`));
    return isUnknown(fetched) ? null : fetched.root;
  }

  /** Whether the user's index is the one that the project takes it from, as far as can be told. */
  #mayAsk(name: string, address: string | null): boolean {
    return (
      isDistributionName(name) && (address ? isPublic(address) || this.#isUsers(address) : !this.#ownNames.has(name))
    );
  }

  #isUsers(address: string): boolean {
    return this.addresses.some(({ href }) => `${address}/`.startsWith(href));
  }

  async #pick({ name, wanted, extras = [] }: Wish): Promise<Picked | Unknown> {
    if (!this.#mayAsk(name, null)) return PRIVATE;
    if (wanted.startsWith("@")) return { unknown: "It does not come from an index." };
    const catalogue = await this.#catalogue(name);
    if (isUnknown(catalogue)) return catalogue;
    const file = pickRelease(catalogue.files, wanted)?.file;
    if (!file) return { unknown: "The index has no version that fits." };
    const question: Question = ["pypi-requires", file.url];
    const lines = await this.lookups.ask(this.#service, { question, freshMs: Number.POSITIVE_INFINITY }, (signal) =>
      this.#requirements(name, file, catalogue, signal),
    );
    const needs = isUnknown(lines)
      ? lines
      : lines.flatMap((line) => {
          const need = applies(line, extras) ? parseRequirement(line) : null;
          return need ? [{ name: need.name, wanted: need.range ?? "@", extras: extrasOf(line) }] : [];
        });
    return { version: file.version, installs: !file.name.endsWith(".whl"), needs };
  }

  /** From the metadata beside a wheel (PEP 658), or else from PyPI's own JSON API, or else from a small wheel itself. */
  async #requirements(
    name: string,
    file: IndexFile,
    { indexes = [] }: Catalogue,
    signal: AbortSignal,
  ): Promise<string[] | null> {
    const ifOffered = (url: URL) =>
      this.indexes
        .read(url, "*/*", signal)
        .catch((error) => (error instanceof RequestError && /^E4(?!29)/.test(error.code) ? "" : Promise.reject(error)));
    const linesOf = (text: string) => {
      const metadata = fromMetadata(text);
      return metadata.name ? metadata.declared.flatMap(({ line }) => line ?? []) : null;
    };
    const beside = linesOf(await ifOffered(new URL(`${file.url}.metadata`)));
    if (beside) return beside;
    const info = at(
      parseOrNull(await ifOffered(new URL(`../pypi/${name}/${encodeURIComponent(file.version)}/json`, indexes[0]))),
      "info",
    );
    if (info) return textsIn(at(info, "requires_dist"));
    const isSmall = file.size ? file.size <= SUPPLY_LIMITS.wheelBytes : file.name.endsWith("-any.whl");
    if (!isSmall || !file.name.endsWith(".whl"))
      throw new Refusal("The index says what it needs only in a file that was not fetched.");
    const { root } = await this.indexes.fetchPackage(name, `==${file.version}`);
    return linesOf(readSavedText(root, `${distributionsIn(root).get(name)?.info}/METADATA`) ?? "");
  }

  #json<Answer>(name: string, url: URL, accept: string, read: (answer: unknown) => Answer | null) {
    const kept = { question: ["pypi-json", url.href] satisfies Question, freshMs: DAY_MS };
    return this.lookups.ask({ name, url }, kept, async (signal) =>
      read(parseOrNull(await this.indexes.read(url, accept, signal))),
    );
  }

  #catalogue(name: string): Promise<Catalogue | Unknown> {
    const catalogue =
      this.#catalogues.get(name) ??
      this.lookups.ask(this.#service, null, (signal) => this.indexes.catalogue(name, signal));
    this.#catalogues.set(name, catalogue);
    return catalogue;
  }
}

const uploadDays = (files: IndexFile[]) => files.flatMap(({ uploaded }) => dayOf(uploaded) ?? []).sort();

function toAbout(answer: unknown) {
  if (!at(answer, "info")) return null;
  return {
    organisation: textAt(answer, "ownership", "organization"),
    maintainers: listAt(answer, "ownership", "roles")
      .flatMap((role) => textAt(role, "user") ?? [])
      .slice(0, 100),
    yankedFor: textAt(answer, "info", "yanked_reason") ?? "",
  };
}

function toProvenance(answer: unknown, file: IndexFile): Provenance | null {
  const [bundle] = listAt(answer, "attestation_bundles");
  const coversDownload = covers(
    decodedStatement(textAt(listAt(bundle, "attestations")[0], "envelope", "statement")),
    file.digest,
  );
  const kind = textAt(bundle, "publisher", "kind") ?? "";
  const path = textAt(bundle, "publisher", "repository")?.split("/", 2).join("/");
  const repository = Object.hasOwn(FORGES, kind) ? parseRepository(`${FORGES[kind]}:${path}`) : null;
  return coversDownload === null ? null : { repository, commit: null, coversDownload };
}
