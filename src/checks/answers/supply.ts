// The items of the supply chain, where no finding of medium severity or more has answered them.
import { isUnknown, type Supply } from "../../model/supply.ts";
import type { Answer, Inquiry } from "../check.ts";
import { addressOf, jobOf, provenanceOf, releaseOf } from "../supply/common.ts";
import { baseImages, dockerfilesIn } from "../supply/container-build.ts";
import { answeredUpkeep } from "../supply/dependencies.ts";
import { deedsOf } from "../supply/install-script.ts";
import { provenAccounts } from "../supply/publisher.ts";
import { serviceNamedBy } from "../supply/services.ts";
import { counted, listed, spaced } from "../wording.ts";
import { type Answerer, askPerson, fail, failOn, notApplicable, notChecked, pass } from "./answer.ts";

type SupplyAnswerer = (supply: Supply, inquiry: Inquiry) => Answer;

const NO_MANIFEST = "It has no manifest that says what it depends on.";

/** What any server may need, whatever its job. */
const PLUMBING =
  /^(@modelcontextprotocol\/.*|(fast)?mcp|zod(-to-json-schema)?|ajv|dotenv|commander|yargs|minimist|chalk|debug|pino|winston|express|cors|hono|uuid|tslib|pydantic(-settings)?|python-dotenv|click|typer|anyio|loguru|typing-extensions|uvicorn|starlette|github\.com\/(modelcontextprotocol\/go-sdk|mark3labs\/mcp-go|spf13\/\w+|stretchr\/testify|google\/uuid|sirupsen\/logrus|joho\/godotenv))$/;

const at = ({ anchor }: Supply) => [{ location: anchor }];
const sentences = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(" ");
const dependencies = (count: number) => `${count} ${count === 1 ? "dependency" : "dependencies"}`;

const publisher: SupplyAnswerer = (supply, { findings }) => {
  const { release, repository, comparison, image } = supply;
  if (image && typeof image.signature === "object" && !isUnknown(image.signature))
    return askPerson(
      `Is ${image.signature.signer ?? "the signer that cosign verify names"} who should publish this image?`,
      at(supply),
    );
  if (isUnknown(release)) return notChecked(release.unknown);
  const accounts = provenAccounts(supply);
  const facts = sentences(
    release.publisher && `${release.registry} says that ${release.publisher} published it.`,
    release.maintainers && `Its maintainers are ${listed(release.maintainers, 5)}.`,
    accounts.length > 0 && `It comes from the account ${listed(accounts)}.`,
    repository ? `It names ${addressOf(repository)}.` : "It names no repository.",
    !isUnknown(comparison) &&
      `The commit of ${comparison.ref} ${comparison.signed ? "carries a signature, which was not verified" : "is not signed"}.`,
  );
  const named = serviceNamedBy(supply);
  if (named && findings.length === 0 && accounts.some((it) => named.accounts.includes(it)))
    return pass(`It is published by ${named.service}, whose name it bears. ${facts}`, at(supply));
  if (!release.publisher && !release.maintainers && accounts.length === 0)
    return notChecked(
      sentences(`${release.registry} does not say who published it.`, release.accountsUnknown),
      at(supply),
    );
  const question = named
    ? `It bears the name of ${named.service}, and no account of theirs is shown to publish it. Do you trust its publisher?`
    : "Do you trust its publisher?";
  return askPerson(sentences(question, facts, findings[0]?.message), at(supply));
};

const origin: SupplyAnswerer = (supply, { findings }) => {
  const { release, comparison, image } = supply;
  const flagged = failOn(findings);
  if (flagged) return flagged;
  if (image)
    return isUnknown(image.signature)
      ? notChecked(image.signature.unknown)
      : askPerson(
          "cosign verifies a signature on the image. Is the signer, named under G1, the right one?",
          at(supply),
        );
  const provenance = provenanceOf(supply);
  const signed = releaseOf(supply)?.signature === "valid" && "The registry's signature is valid.";
  const attested =
    provenance?.repository &&
    `Its provenance, which the registry checked, says that it was built from ${addressOf(provenance.repository)}.`;
  if (isUnknown(comparison)) {
    if (attested)
      return pass(sentences(attested, signed, `Its files were not compared. ${comparison.unknown}`), at(supply));
    const state = isUnknown(release) ? null : release.provenance;
    return state === "none" && !supply.repository
      ? fail(sentences("It names no repository and has no provenance.", signed), at(supply))
      : notChecked(
          sentences(
            comparison.unknown,
            isUnknown(state) ? state.unknown : state === "none" && "It has no provenance.",
            signed,
          ),
        );
  }
  const { same, built, ref, repository } = comparison;
  const compared = `${counted(same, "file")} of code ${same === 1 ? "matches" : "match"} ${addressOf(repository)} at ${ref}.`;
  if (attested || (built.length === 0 && same > 0))
    return pass(sentences(same > 0 && compared, attested, signed), at(supply));
  return askPerson(
    sentences(
      `Does a build of ${addressOf(repository)} at ${ref} give ${listed(built) || "its code"}? No provenance was seen.`,
      same > 0 && compared,
      signed,
    ),
    at(supply),
  );
};

const names: SupplyAnswerer = (supply) =>
  supply.hasManifest
    ? pass(
        `Neither its name nor that of its ${dependencies(supply.declared.length)} is a slip away from a well-known one.`,
        at(supply),
      )
    : notChecked(NO_MANIFEST);

const upkeep: SupplyAnswerer = (supply, { findings }) => {
  const { release } = supply;
  if (isUnknown(release)) return notChecked(release.unknown);
  const { firstReleased, lastReleased, weeklyDownloads, registry } = release;
  if (!lastReleased) return failOn(findings) ?? notChecked(`${registry} gives no dates.`);
  const dates = `It is not withdrawn, and its releases run ${firstReleased ? `from ${firstReleased} ` : ""}to ${lastReleased}.`;
  if (!isUnknown(weeklyDownloads))
    return failOn(findings) ?? pass(`${dates} It had ${counted(weeklyDownloads, "download")} last week.`, at(supply));
  const said = `${dates} ${weeklyDownloads.unknown}`;
  return (
    failOn(findings) ??
    (supply.ecosystem === "npm" ? notChecked(said) : askPerson(`Is it widely used? ${said}`, at(supply)))
  );
};

const installation: SupplyAnswerer = (supply, { findings, scan }) => {
  const { installScripts, tree, ecosystem } = supply;
  const images = dockerfilesIn(scan).flatMap(baseImages);
  const container =
    images.length > 0 && `Its Dockerfile starts from ${listed(images.map(({ image }) => image.slice(0, 100)))}.`;
  const owners = installScripts.map(({ owner, hook }) => owner?.name ?? hook);
  const weighty = findings.filter(({ severity }) => severity !== "info");
  if (weighty.length > 0 || installScripts.some((it) => it.unread.length > 0 || deedsOf(it).length > 0))
    return askPerson(
      sentences(
        `Do you accept what runs at install time?`,
        owners.length > 0 && `See ${listed(owners, 8)}.`,
        weighty[0]?.message,
        container,
      ),
      [...weighty, ...at(supply)],
    );
  if (!supply.hasManifest) return notChecked(NO_MANIFEST);
  const own =
    owners.length > 0
      ? `Nothing in ${listed(owners)} was seen to run a program, use the network or write a file.`
      : "It has no install script.";
  if (ecosystem === "go")
    return pass(sentences("Go runs nothing of a module when it is installed.", container), at(supply));
  const gap =
    tree.gaps[0] ??
    (ecosystem === "pypi" && tree.packages.length > 0
      ? "The wheels of its dependencies were not searched for .pth files."
      : null);
  const unknown =
    tree.packages.some(({ installs }) => installs === null) &&
    `${tree.lockfile} does not say which dependencies have one, and no registry did.`;
  if (gap || unknown) return notChecked(sentences(own, gap ?? unknown, container), at(supply));
  return pass(
    sentences(
      own,
      tree.packages.length > 0 && `Its ${dependencies(tree.packages.length)} run nothing else.`,
      container,
    ),
    at(supply),
  );
};

const vulnerabilities: SupplyAnswerer = (supply, { findings, server }) => {
  const { advisories, tree } = supply;
  const flagged = failOn(findings);
  if (flagged || !supply.hasManifest) return flagged ?? notChecked(NO_MANIFEST);
  const searched =
    advisories.checked > 0 &&
    `${listed(advisories.sources)} knew of none in ${counted(advisories.checked, "package")}.`;
  const bundled = server.sdk?.inlined && "The libraries that are copied into its bundle have no version to look up.";
  const gaps = [
    ...new Set([...advisories.gaps, ...(advisories.checked > 0 || advisories.gaps.length === 0 ? tree.gaps : [])]),
  ].slice(0, 3);
  if (gaps.length > 0 || bundled) return notChecked(sentences(searched, ...gaps, bundled));
  return searched
    ? pass(
        sentences(searched, !advisories.withItself && "Its own name was not looked up, as it came from no registry."),
        at(supply),
      )
    : notApplicable("It came from no registry, and has no dependencies.", at(supply));
};

const locks: SupplyAnswerer = (supply, { findings }) => {
  const { declared, tree, hasManifest } = supply;
  if (!hasManifest) return notChecked(NO_MANIFEST);
  if (declared.length === 0) return notApplicable("It declares no dependency.", at(supply));
  // A go.mod fixes every version by itself.
  const lockfile = tree.lockfile ?? (supply.ecosystem === "go" ? "go.mod" : null);
  const loose = declared.filter(({ name, from }) => from === "registry" && tree.unlocked?.includes(name));
  const remark = findings[0]?.message;
  if (!lockfile)
    return fail(
      sentences("No lockfile that an install would obey fixes its dependencies, so two installs can differ.", remark),
      at(supply),
    );
  const unknown = supply.upkeep.find(isUnknown);
  return (
    failOn(findings) ??
    (tree.unlocked === null
      ? notChecked(
          `${lockfile} could not be read, or holds none of the dependencies as they are asked for.`,
          at(supply),
        )
      : null) ??
    (loose.length > 0 ? fail(`${lockfile} lacks ${listed(loose.map(({ name }) => name))}.`, loose) : null) ??
    (unknown || answeredUpkeep(supply).some((it) => !it.lastReleased)
      ? notChecked(
          `${lockfile} locks its dependencies, but their age is not known. ${unknown?.unknown ?? "The registry gives no dates."}`,
          at(supply),
        )
      : pass(`${lockfile} locks its dependencies, and no direct one is deprecated or idle.`, at(supply)))
  );
};

const fit: SupplyAnswerer = (supply, { findings, server }) => {
  if (!supply.hasManifest) return notChecked(NO_MANIFEST);
  const job = new Set(spaced(jobOf(server, supply)).split(" "));
  const isNamedByJob = (name: string) =>
    spaced(name.split("/").at(-1) ?? "")
      .split(" ")
      .every((word) => job.has(word));
  const open = supply.declared.filter(({ name }) => !PLUMBING.test(name) && !isNamedByJob(name));
  if (findings[0]) return askPerson(`Does its job need this? ${findings[0].message}`, findings);
  if (open.length > 0)
    return askPerson(
      `Does its job need ${listed(
        open.map(({ name }) => name),
        12,
      )}? None is known for a power that it has no use for.`,
      open,
    );
  if (server.sdk?.inlined)
    return askPerson(
      "Do the libraries that are copied into its bundle fit its job? Its manifest does not list them.",
      at(supply),
    );
  return supply.declared.length > 0
    ? pass("Each dependency is the protocol's, common plumbing, or named in what it says of its job.", supply.declared)
    : notApplicable("It declares no dependency.", at(supply));
};

const readable: SupplyAnswerer = (supply, { findings, doubts }) => {
  if (findings[0]) return askPerson(`Do you accept this? ${findings[0].message}`, findings);
  if (doubts[0]) return notChecked(doubts[0]);
  if (supply.filesLeftOut) return notChecked("Some of its files were too large to search, or could not be read.");
  return pass(
    "No file of it is obfuscated or compiled, and neither start-up nor a tool was seen to fetch code.",
    at(supply),
  );
};

const outsideReview: SupplyAnswerer = (supply) => {
  const release = releaseOf(supply);
  const facts = sentences(
    release?.maintainers && `It has ${counted(release.maintainers.length, "maintainer")}.`,
    supply.repository &&
      `Look for reviewed pull requests, a security policy and audits at ${addressOf(supply.repository)}.`,
  );
  return askPerson(sentences("Has anyone but its author reviewed this version?", facts), at(supply));
};

const ANSWERERS = {
  G1: publisher,
  G2: origin,
  G3: names,
  G4: upkeep,
  G5: installation,
  G6: vulnerabilities,
  G7: locks,
  G8: fit,
  G9: readable,
  G10: outsideReview,
};

export const SUPPLY_ANSWERS: Record<string, Answerer> = Object.fromEntries(
  Object.entries(ANSWERERS).map(([id, answer]) => [
    id,
    (inquiry: Inquiry) => (inquiry.supply ? answer(inquiry.supply, inquiry) : notChecked("The package was not read.")),
  ]),
);
