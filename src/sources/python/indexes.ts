import { TargetError } from "../../model/errors.ts";
import type { NotChecked } from "../../model/package.ts";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { decodeText } from "../../util/encoding.ts";
import { at } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { type ArchiveDigest, findStored, type Stored } from "../archive/stored.ts";
import type { ClientOptions, FetchedPackage } from "../clients.ts";
import { isFresh, type Question, recall, remember } from "../lookups.ts";
import { type Get, get, withoutCredentials } from "../net/get.ts";
import { briefly } from "../net/patience.ts";
import { type Advice, isMissing } from "../net/request-error.ts";
import { pickRelease, type Release } from "./pick-file.ts";
import { newestFirst, pinnedIn } from "./requirement.ts";
import { type IndexSettings, readIndexSettings } from "./settings.ts";
import { filesOnPage, type IndexFile, SIMPLE_API, statusOnPage } from "./simple-api.ts";

/** What the user's indexes say of one project. */
export interface Catalogue {
  fetchedAt: number;
  files: IndexFile[];
  /** The indexes that have it, with no login. */
  indexes?: string[];
  status?: string | undefined;
}

type Page = Pick<Catalogue, "files" | "status"> & { index: string };

const ADVICE: Advice = {
  noun: "index",
  missing: "Check the name, or give its index with --pypi-index.",
  refused: "Check the login in the index's address, or in your .netrc.",
  untrusted: "Set cert in your pip settings to your network's certificates.",
  tool: "pip or uv",
};

/** Resolves and fetches Python distributions through the cache. Names are normalised. */
export class Indexes {
  readonly #options: ClientOptions;
  readonly #closed: AbortSignal;
  readonly #quickLookups = new Map<string, Promise<Catalogue>>();
  #read: Promise<IndexSettings> | undefined;

  constructor(options: ClientOptions, closed: AbortSignal) {
    this.#options = options;
    this.#closed = closed;
  }

  /** Throws `TargetError`. Offline, a range means the best cached version in it. */
  async fetchPackage(name: string, range: string): Promise<FetchedPackage> {
    const known = (await this.#recall(name))?.files ?? [];
    // A published file never changes, so there is nothing to ask.
    const pinned = pinnedIn(range) ? findUnpacked(pickRelease(known, range)) : null;
    if (pinned) return pinned;
    if (this.#options.offline) return findOffline(known, name, range);

    this.#options.onProgress(`Looking up ${name}`);
    const { files } = await this.#fetchCatalogue(name, this.#closed);
    const release = pickRelease(files, range);
    if (release) return findUnpacked(release) ?? this.#fetchRelease(name, release);
    const latest = pickRelease(files, "")?.file.version;
    const hint = latest
      ? `The latest is ${shown(latest, 60)}.`
      : "It has no wheel or source distribution that is not yanked.";
    throw new TargetError(`${name} has no version${range && ` that matches ${shown(range)}`}. ${hint}`);
  }

  /** The version that pip would install today. Throws where the index does not say so quickly. */
  async newestInRange(name: string, range: string): Promise<string | null> {
    const lookup = this.#quickLookups.get(name) ?? this.#recentCatalogue(name);
    this.#quickLookups.set(name, lookup);
    return pickRelease((await lookup).files, range)?.file.version ?? null;
  }

  /** Today's answer, from the cache or the indexes. */
  async catalogue(name: string, signal: AbortSignal): Promise<Catalogue> {
    const known = await this.#recall(name);
    return known?.indexes && isFresh(known) ? known : this.#fetchCatalogue(name, signal);
  }

  /** With no login. */
  async addresses(): Promise<URL[]> {
    return (await this.#settings()).indexes.map(withoutCredentials);
  }

  /** The same settings, as variables for pip. */
  async forPip(): Promise<Record<string, string>> {
    const [first, ...more] = (await this.#settings()).indexes.map(String);
    // pip passes over an empty variable, and would then take the extra indexes of its own settings.
    return { PIP_INDEX_URL: first ?? "", PIP_EXTRA_INDEX_URL: more.join(" ") || " ", PIP_NO_INDEX: "0" };
  }

  /** A small document of an index, or one that its page links to. */
  async read(url: URL, accept: string, signal: AbortSignal): Promise<string> {
    const base = (await this.#settings()).indexes.find((it) => it.origin === url.origin) ?? new URL("about:blank");
    const request = { base, url, label: shown(url.pathname), signal, headers: { accept } };
    return decodeText((await this.#get({ ...request, mostBytes: SOURCE_LIMITS.manifestBytes })).body);
  }

  async #recentCatalogue(name: string): Promise<Catalogue> {
    const known = await this.#recall(name);
    return known && isFresh(known) ? known : briefly(this.#closed, (signal) => this.#fetchCatalogue(name, signal));
  }

  async #fetchCatalogue(name: string, signal: AbortSignal): Promise<Catalogue> {
    const { indexes, strategy } = await this.#settings();
    const pages: Page[] = [];
    let refusal: unknown;
    for (const index of indexes) {
      if (strategy === "first" && pages.length > 0) break;
      try {
        pages.push(await this.#fetchPage(index, name, signal));
      } catch (error) {
        // An index that is down might have the name, and another's package must not be taken for it.
        if (!isMissing(error)) throw error;
        refusal ??= error;
      }
    }
    if (pages.length === 0) throw refusal;
    const catalogue = {
      fetchedAt: Date.now(),
      files: pages.flatMap(({ files }) => files),
      indexes: pages.map(({ index }) => index),
      status: pages[0]?.status,
    };
    remember(await this.#question(name), catalogue);
    return catalogue;
  }

  async #fetchPage(base: URL, name: string, signal: AbortSignal): Promise<Page> {
    const request = { base, url: new URL(`${name}/`, base), label: name, signal, headers: { accept: SIMPLE_API } };
    const { body, url } = await this.#get({ ...request, mostBytes: SOURCE_LIMITS.metadataBytes });
    const text = decodeText(body);
    const files = filesOnPage(text, url, name);
    if (files) return { files, index: withoutCredentials(base).href, status: statusOnPage(text) };
    throw new TargetError(
      `${shown(base.host)} did not answer as a Python index does. Its address usually ends in /simple.`,
    );
  }

  async #fetchRelease(name: string, release: Release): Promise<FetchedPackage> {
    const { file } = release;
    const label = `${name}==${shown(file.version)}`;
    const url = new URL(file.url);
    const { indexes } = await this.#settings();
    const base =
      indexes.find((it) => file.url.startsWith(withoutCredentials(it).href)) ??
      indexes.find((it) => it.origin === url.origin);
    this.#options.onProgress(`Downloading ${label}`);
    // A server may label a .tar.gz as compressed for the journey, and its hash is of the compressed bytes.
    const request = { base: base ?? new URL("about:blank"), url, label, headers: { "accept-encoding": "identity" } };
    const [{ body }, { digestOf, storeArchive }] = await Promise.all([
      this.#get({ ...request, signal: this.#closed, mostBytes: SOURCE_LIMITS.archiveBytes }),
      import("../archive/store.ts"),
    ]);
    if (!file.digest) remember(["file", file.url], digestOf(body));
    return fetched(await storeArchive(body, label, file.digest ?? undefined), release);
  }

  async #get(request: Omit<Get, "advice">) {
    const { certificates, proxy } = await this.#settings();
    return get({ ...request, certificates, proxy, advice: ADVICE });
  }

  async #recall(name: string): Promise<Catalogue | null> {
    const saved = recall(await this.#question(name));
    return Array.isArray(at(saved, "files")) ? (saved as Catalogue) : null;
  }

  async #question(name: string): Promise<Question> {
    return ["pypi", name, ...(await this.#settings()).indexes.map((index) => withoutCredentials(index).href)];
  }

  #settings(): Promise<IndexSettings> {
    this.#read ??= readIndexSettings(this.#options.pypiIndex, this.#closed);
    return this.#read;
  }
}

function storedFile(file: IndexFile): Stored | null {
  const digest = file.digest ?? (recall(["file", file.url]) as ArchiveDigest | null);
  return digest && findStored(digest);
}

function findUnpacked(release: Release | null): FetchedPackage | null {
  const stored = release && storedFile(release.file);
  return stored && release && fetched(stored, release);
}

function findOffline(known: IndexFile[], name: string, range: string): FetchedPackage {
  const cached = new Set(known.filter(storedFile).map((file) => file.version));
  const found = findUnpacked(
    pickRelease(
      known.filter((file) => cached.has(file.version)),
      range,
    ),
  );
  if (found) return found;
  const others =
    cached.size > 0
      ? `, or name a cached version: ${newestFirst([...cached])
          .slice(0, 5)
          .join(", ")}`
      : "";
  throw new TargetError(`${name}${shown(range)} is not in the cache. Run once without --offline${shown(others)}.`);
}

function fetched({ root, skipped }: Stored, { file, otherWheels }: Release): FetchedPackage {
  const notes: NotChecked[] = [];
  const name = shown(file.name);
  if (!file.digest) notes.push({ what: `the integrity of ${name}`, why: "the index gives no hash for it" });
  if (file.yanked) notes.push({ what: `why ${name} was yanked`, why: "its author has withdrawn it from the index" });
  if (otherWheels > 0) notes.push({ what: "the wheels for other systems", why: `only ${name} was read` });
  return { root, skipped, notes, version: file.version };
}
