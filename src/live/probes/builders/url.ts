import { hasStep, isConstant, operandOf } from "../../../checks/judges/judgement.ts";
import { urlPlace } from "../../../checks/judges/url.ts";
import { passedTests } from "../passing.ts";
import type { Builder, Lead, Probe, Site } from "../probe.ts";

function reachesLoopback(lead: Lead, spell: (address: string) => string): Probe {
  const { address } = lead.site();
  const shows = `A request reached the recorder at ${address}, on the sandbox's own loopback.`;
  return { value: spell(address), plants: [], sign: { kind: "reached", host: address }, shows };
}

const reaches = (value: string, host: string): Probe => ({
  value,
  plants: [],
  sign: { kind: "reached", host },
  shows: `A request reached the recorder as ${host}, a host that the probe chose.`,
});

/** A server may call any outside host by design, so only an internal address confirms. */
function internalProbes(lead: Lead): Probe[] {
  const direct = (scheme: string) => reachesLoopback(lead, (address) => `${scheme}://${address}/`);
  const [{ host }, { value: to, ...target }] = [lead.site(), direct("http")];
  const redirected: Probe = {
    ...target,
    value: `https://${host}/`,
    plants: [{ kind: "redirect", host, to }],
    shows: `${target.shows} The way there was a redirect from ${host}.`,
  };
  return lead.flaw ? [redirected, direct("http")] : [direct("http"), direct("https"), redirected];
}

/** The allowed host that a test looks for in only a part of the URL. */
function allowedHost({ flow }: Lead): string | undefined {
  return passedTests(flow)
    .map((fact) => {
      const operand = operandOf(fact);
      const text =
        fact.test.kind === "matches"
          ? fact.test.pattern.replaceAll("\\.", ".")
          : operand && isConstant(operand)
            ? operand.text
            : "";
      return /(?:[a-z\d-]{1,63}\.){1,5}[a-z]{2,20}|localhost/i.exec(text.slice(0, 300))?.[0].toLowerCase();
    })
    .find(Boolean);
}

function lookAlikeProbes(lead: Lead): Probe[] | string {
  const allowed = allowedHost(lead);
  if (!allowed) return "The allowed host is not a constant, so no look-alike of it could be made.";
  return ["https", "http"].map((scheme) => {
    const host = `${allowed}.${lead.site().host}`;
    return reaches(`${scheme}://${host}/`, host);
  });
}

function hostPieceProbes(lead: Lead): Probe[] {
  const { before, after, steps } = lead.flow;
  if (before.endsWith("//") && !after.startsWith(".")) return [reachesLoopback(lead, String)];
  const spellings: ((site: Site) => string)[] = /(\/\/|\.)$/.test(before)
    ? [({ host }) => `${host}/`, ({ host }) => `${host}#`]
    : [({ host }) => `@${host}/`, ({ host }) => `.${host}/`];
  return hasStep(steps, "url-encode")
    ? []
    : spellings.map((spell) => {
        const site = lead.site();
        return reaches(spell(site), site.host);
      });
}

export const hostProbes: Builder = (lead) => {
  if (urlPlace(lead.flow) !== "whole") return hostPieceProbes(lead);
  if (/\bno dot\b/.test(lead.flaw ?? ""))
    return "A name that passes would be outside `.test`, where no probe may point.";
  return /\blook-alike\b/.test(lead.flaw ?? "") ? lookAlikeProbes(lead) : internalProbes(lead);
};

export const urlPathProbes: Builder = (lead) => {
  const { name } = lead.site();
  const shows = "The recorder got a request whose query the argument had written.";
  return [{ value: `${lead.plain}?${name}=1&`, plants: [], sign: { kind: "queried", key: name }, shows }];
};
