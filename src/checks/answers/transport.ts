// A1 to A7: who can reach the server, and with which rights.
import type { ServerMap } from "../../model/server-map.ts";
import type { Answer, Inquiry } from "../check.ts";
import { effectsOf, practicesOf } from "../conduct.ts";
import { usesNetwork } from "../effects.ts";
import { judgeName } from "../judges/request.ts";
import { isOffered, writes } from "../privilege/writing.ts";
import { type Exposure, exposuresOf } from "../transport/exposure.ts";
import { allowsAny, corsOf } from "../transport/open-cors.ts";
import { listed } from "../wording.ts";
import { type Answerer, askPerson, failOn, namesOf, notApplicable, notChecked, pass, unlessHidden } from "./answer.ts";

const toTools = (server: ServerMap) =>
  exposuresOf(server).filter(({ listener }) => listener.reaches !== "side-channel");
const listenersOf = (exposures: Exposure[]) => exposures.map(({ listener }) => listener);

/** The answer where there is no listener to speak of, or one may have been missed. */
function withoutListener(server: ServerMap): Answer | null {
  const network = server.transports.filter(({ kind }) => kind !== "stdio");
  if (!server.transports.length) return notChecked("No transport was found.");
  if (server.blindSpots.length)
    return notChecked("Part of the server was not seen, so a listener may have been missed.");
  if (network.some(({ listener }) => !listener))
    return notChecked("The listener of a network transport was not found.");
  const cut = server.notChecked.find(({ what }) => what === "Start-up with other settings");
  if (cut && !toTools(server).length)
    return notChecked(
      `No listener leads to the tools under the defaults. With other settings, ${cut.why.replace(/^it/, "start-up")}.`,
    );
  if (!network.length) return notApplicable("It speaks over stdio only.", server.transports);
  return toTools(server).length
    ? null
    : notApplicable("No listener leads to the tools.", listenersOf(exposuresOf(server)));
}

function ofListeners(answerer: (exposures: Exposure[], inquiry: Inquiry) => Answer): Answerer {
  return (inquiry) => withoutListener(inquiry.server) ?? answerer(toTools(inquiry.server), inquiry);
}

function notFollowed(exposures: Exposure[]): Answer | null {
  const lost = listenersOf(exposures).find(
    ({ reaches, unknownMiddleware }) => reaches === "unknown" || unknownMiddleware.length,
  );
  if (!lost) return null;
  const through = lost.unknownMiddleware.length ? ` through ${listed(lost.unknownMiddleware)}` : "";
  return notChecked(`A request could not be followed${through} to the tools.`, [lost]);
}

const binding = ofListeners((exposures, { findings }) => {
  if (exposures.some(({ scope }) => scope === "unknown")) return notChecked("The address could not be worked out.");
  const listeners = listenersOf(exposures);
  const settings = listeners.flatMap(({ hostSettings }) => hostSettings);
  const addresses = listed(listeners.map(({ host }) => host || "every interface"));
  const unless = settings.length ? `, unless ${listed(settings, 3, "or")} says otherwise` : "";
  if (exposures.every(({ scope }) => scope === "loopback")) return pass(`It binds ${addresses}${unless}.`, listeners);
  return failOn(findings) ?? askPerson(`Who can reach ${addresses}? It binds there${unless}.`, listeners);
});

const cors = ofListeners((exposures, { findings }) => {
  const open = exposures.filter(({ listener }) => judgeName(listener.guards.origin, "Origin").kind !== "effective");
  if (!open.length) return pass("A request from an origin that is not listed is refused.", listenersOf(exposures));
  const all = open.flatMap(corsOf);
  const usual = all.filter(({ settings }) => !settings.length);
  const unclear = usual.filter(({ value }) => value === "unknown" || value === "reflected");
  const widening = all
    .filter((practice) => practice.settings.length && allowsAny(practice))
    .flatMap(({ settings }) => settings);
  const note = widening.length ? ` ${listed(widening, 3, "or")} can open it to all.` : "";
  return (
    failOn(findings) ??
    (unclear.length
      ? askPerson("Which origins does this allow? A function or the framework decides.", unclear)
      : null) ??
    notFollowed(open) ??
    (usual.length
      ? pass(`CORS allows listed origins only.${note}`, usual)
      : pass(`It sends no CORS headers.${note}`, listenersOf(exposures)))
  );
});

const encryption: Answerer = ({ server, findings, doubts }) => {
  const found = failOn(findings);
  if (found) return found;
  const none = withoutListener(server);
  if (none?.status === "not-checked") return none;
  if (doubts[0]) return notChecked(doubts[0]);
  const exposures = toTools(server);
  if (exposures.some(({ scope }) => scope === "unknown"))
    return notChecked("The address of a listener could not be worked out.");
  const calls = effectsOf(server).filter(usesNetwork);
  const settings = practicesOf(server, "unverified-tls").flatMap((practice) => practice.settings);
  const inbound = none
    ? "It has no listener"
    : notFollowed(exposures.filter(({ scope }) => scope !== "loopback"))
      ? null
      : "Each listener is on loopback or has TLS";
  if (!inbound) return notChecked("A request to a listener beyond loopback could not be followed.");
  const question = "Are certificates verified?";
  if (none && !calls.length)
    return unlessHidden(server, question, notApplicable("It has no listener and makes no request.", server.transports));
  const outbound = settings.length
    ? `certificates are verified unless ${listed(settings, 3, "or")} is set`
    : "nothing turns the check of certificates off";
  return pass(`${inbound}, and ${outbound}.`, [...listenersOf(exposures), ...calls]);
};

const sessions = ofListeners((exposures, { server, findings, doubts }) => {
  const ids = practicesOf(server, "session-id").filter(({ settings }) => !settings.length);
  const stores = [
    ...new Set(effectsOf(server).flatMap(({ flows }) => flows.flatMap(({ storedBy }) => storedBy ?? []))),
  ];
  const isStateless =
    ids.length > 0 &&
    ids.every(({ value }) => value === "none") &&
    exposures.every(({ transports }) => transports.every(({ kind }) => kind === "streamable-http"));
  const made = isStateless
    ? "It keeps no sessions"
    : ids.some(({ value }) => value === "unknown")
      ? "How session ids are made could not be read"
      : ids.length
        ? "Session ids are random"
        : "The SDK makes the session ids";
  const evidence = ids.length ? ids : listenersOf(exposures);
  if (stores.length)
    return (
      failOn(findings) ??
      askPerson(`Is what ${listed(stores)} stores kept apart for each caller? Other tools use it. ${made}.`, evidence)
    );
  if (isStateless && !doubts.length)
    return failOn(findings) ?? pass(`${made}, and no tool stores an argument that another call uses.`, evidence);
  return (
    failOn(findings) ??
    askPerson(`Can only the caller who opened a session use it, also after a reconnect? ${made}.`, evidence)
  );
});

const rights = ofListeners((exposures, { server, findings, doubts }) => {
  if (findings.length) return askPerson(`Was the token issued for that service? ${findings[0]?.message}`, findings);
  const writers = server.tools.filter((tool) => isOffered(tool) && writes(tool));
  const scopes = practicesOf(server, "scopes");
  if (!writers.length) {
    if (doubts[0]) return notChecked(doubts[0]);
    return unlessHidden(
      server,
      "Can any tool write?",
      pass("No tool was seen to write, and none passes the caller's token on.", server.tools),
    );
  }
  const known = exposures.every(({ credential }) => credential.kind === "absent")
    ? "Callers are not told apart"
    : scopes.length
      ? `Scopes are tested (${listed(scopes.map(({ value }) => value))})`
      : "No test of scopes was seen";
  return askPerson(`May every caller use ${namesOf(writers)}? ${known}.`, scopes.length ? scopes : writers);
});

export const TRANSPORT_ANSWERS: Record<string, Answerer> = {
  A1: ofListeners((exposures) =>
    pass("Every listener that reaches the tools verifies a credential.", listenersOf(exposures)),
  ),
  A2: binding,
  A3: ofListeners((exposures) =>
    pass(
      "Every listener that reaches the tools checks Host or Origin against a fixed list, or verifies a credential.",
      listenersOf(exposures),
    ),
  ),
  A4: cors,
  A5: encryption,
  A6: sessions,
  A7: rights,
};
