// What an npm registry says of one version: who published it and when, its signature and its provenance.
import { verify } from "node:crypto";
import { isUnknown, type Provenance, type Release, type Unknown } from "../../model/supply.ts";
import type { Question } from "../../sources/lookups.ts";
import { digestOf } from "../../sources/npm/catalogue.ts";
import { at, entriesAt, listAt, textAt } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { parseRepository } from "../repository.ts";
import { askForJson } from "./json-service.ts";
import { DAY_MS } from "./lookups.ts";
import type { NpmRegistry } from "./npm.ts";
import { dayOf } from "./registry.ts";
import { serviceAt } from "./services.ts";
import { commitOrNull, covers, decodedStatement } from "./statements.ts";

interface Published {
  facts: Omit<Release, "registry" | "weeklyDownloads" | "signature" | "provenance">;
  dist: unknown;
  /** The release before it had provenance. */
  wasAttested: boolean;
}

const RELEASES_THAT_SET_A_HABIT = 3;
const KEYS = "-/npm/v1/keys";

export async function npmRelease(npm: NpmRegistry, name: string, version: string): Promise<Release | Unknown> {
  const url = npm.registryOf(name);
  const ask = <Answer>(service: string, route: string, read: (answer: unknown) => Answer | null) => {
    const question: Question = ["npm-release", url.host + url.pathname, route, route === KEYS ? "" : version];
    return npm.lookups.ask(
      { name: service, url, optional: route === KEYS },
      { question, freshMs: DAY_MS },
      async (signal) => read(await npm.request(url, route, signal)),
    );
  };
  const escaped = name.replace("/", "%2f");
  const [published, weeklyDownloads] = await Promise.all([
    ask("The registry", escaped, (answer) => toPublished(answer, version)),
    downloadsOf(npm, name),
  ]);
  if (isUnknown(published)) return published;

  const { facts, dist, wasAttested } = published;
  const isSigned = listAt(dist, "signatures").length > 0;
  const leftOut = (what: string) => ({ unknown: `${shown(url.host)} does not pass on ${what}.` });
  // npm signs every release. Where the signature is missing, so may an attestation be.
  const unattested: Release["provenance"] = isSigned ? (wasAttested ? "dropped" : "none") : leftOut("provenance");
  const [keys, provenance] = await Promise.all([
    isSigned
      ? ask("The registry's list of keys", KEYS, (answer) =>
          listAt(answer, "keys").length > 0 ? listAt(answer, "keys") : null,
        )
      : leftOut("signatures"),
    at(dist, "attestations")
      ? ask("The registry's store of attestations", `-/npm/v1/attestations/${escaped}@${version}`, (answer) =>
          toProvenance(answer, dist),
        )
      : unattested,
  ]);
  const signature = isUnknown(keys) ? keys : signatureOf(`${name}@${version}`, dist, keys, facts.released);
  return { registry: url.host, ...facts, weeklyDownloads, signature, provenance };
}

function toPublished(answer: unknown, version: string): Published | null {
  const manifest = at(answer, "versions", version);
  if (!manifest) return null;
  const timeOf = (one: string) => textAt(answer, "time", one) ?? "";
  const all = entriesAt(answer, "versions").sort(
    ([a], [b]) => Number(timeOf(a) > timeOf(b)) - Number(timeOf(a) < timeOf(b)),
  );
  const earlier = all.slice(
    0,
    all.findIndex(([one]) => one === version),
  );
  const publishers = earlier.flatMap(([, it]) => textAt(it, "_npmUser", "name") ?? []);
  const publisher = textAt(manifest, "_npmUser", "name");
  const maintainers = listAt(answer, "maintainers").flatMap((it) => textAt(it, "name") ?? []);
  const deprecated = textAt(manifest, "deprecated");
  // Previews and backports are often published another way than the main line.
  const before = earlier.findLast(
    ([one]) => !one.includes("-") && !version.includes("-") && Number.parseInt(one, 10) <= Number.parseInt(version, 10),
  );
  return {
    facts: {
      publisher,
      publisherIsNew:
        !!publisher &&
        !at(manifest, "_npmUser", "trustedPublisher") &&
        publishers.length >= RELEASES_THAT_SET_A_HABIT &&
        !publishers.includes(publisher),
      maintainers: maintainers.length > 0 ? maintainers.slice(0, 100) : null,
      firstReleased: dayOf(timeOf(all[0]?.[0] ?? "")),
      released: dayOf(timeOf(version)),
      lastReleased: dayOf(timeOf(all.at(-1)?.[0] ?? "")),
      withdrawn: deprecated ? { how: "deprecated", reason: shown(deprecated) } : null,
      commit: commitOrNull(textAt(manifest, "gitHead")),
    },
    dist: Object.fromEntries(
      ["integrity", "shasum", "signatures", "attestations"].map((key) => [key, at(manifest, "dist", key)]),
    ),
    wasAttested: Boolean(at(before?.[1], "dist", "attestations")),
  };
}

function signatureOf(id: string, dist: unknown, keys: unknown[], released: string | null): Release["signature"] {
  const message = Buffer.from(`${id}:${textAt(dist, "integrity")}`);
  const outcomes = listAt(dist, "signatures").flatMap((signature) => {
    const key = keys.find((it) => textAt(it, "keyid") === textAt(signature, "keyid"));
    const expires = dayOf(textAt(key, "expires"));
    if (!key || !textAt(dist, "integrity") || (expires && released && expires < released)) return [];
    try {
      const publicKey = { key: Buffer.from(textAt(key, "key") ?? "", "base64"), format: "der", type: "spki" } as const;
      return verify("sha256", message, publicKey, Buffer.from(textAt(signature, "sig") ?? "", "base64"));
    } catch {
      return [];
    }
  });
  if (outcomes.length === 0) return { unknown: "The registry gives no key that could have made its signature." };
  return outcomes.includes(false) ? "invalid" : "valid";
}

/** GitHub's builds give SLSA 1, and GitLab's 0.2. */
function toProvenance(answer: unknown, dist: unknown): Provenance | null {
  const attestation = listAt(answer, "attestations").find((it) =>
    textAt(it, "predicateType")?.startsWith("https://slsa.dev/provenance/"),
  );
  const statement = decodedStatement(textAt(attestation, "bundle", "dsseEnvelope", "payload"));
  const coversDownload = covers(statement, digestOf(dist));
  const origin =
    listAt(statement, "predicate", "buildDefinition", "resolvedDependencies")[0] ??
    at(statement, "predicate", "invocation", "configSource");
  const commit = commitOrNull(textAt(origin, "digest", "gitCommit") ?? textAt(origin, "digest", "sha1"));
  return coversDownload === null
    ? null
    : { repository: parseRepository(textAt(origin, "uri") ?? ""), commit, coversDownload };
}

async function downloadsOf(npm: NpmRegistry, name: string): Promise<number | Unknown> {
  const url = serviceAt("MCPASSAY_NPM_DOWNLOADS_URL");
  if (isUnknown(url)) return url;
  if (!npm.isPublic({ name, address: null }))
    return { unknown: "Its name may be private, so its downloads were not asked for." };
  return npm.lookups.ask(
    { name: "The count of downloads", url },
    { question: ["downloads", url.href, name], freshMs: DAY_MS },
    async (signal) => {
      const count = at(await askForJson(url, `downloads/point/last-week/${name}`, signal), "downloads");
      return typeof count === "number" && count >= 0 ? count : null;
    },
  );
}
