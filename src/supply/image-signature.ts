import { execFile } from "node:child_process";
import path from "node:path";
import type { ImageSignature } from "../model/supply.ts";
import type { Clients } from "../sources/clients.ts";
import { environmentWith, findProgram } from "../sources/programs.ts";
import { parseOrNull, textAt } from "../util/json.ts";
import { shown } from "../util/messages.ts";
import { SUPPLY_LIMITS } from "./limits.ts";

const REFERENCE = /^[a-z0-9][\w.:/-]{0,300}(@sha256:[0-9a-f]{64})?$/i;
const PUBLIC_HOSTS =
  /^((index\.|registry-1\.)?docker\.io|ghcr\.io|quay\.io|([a-z]+\.)?gcr\.io|[a-z\d-]+-docker\.pkg\.dev|public\.ecr\.aws|mcr\.microsoft\.com|registry\.gitlab\.com|cgr\.dev)$/;
const NO_SIGNATURE = 10;

/**
 * Asks the user's cosign whether anyone has signed an image through Sigstore, and who. A config or a `server.json`
 * may be a stranger's, so only the public image registries are asked.
 */
export async function checkImageSignature(image: string, { closed }: Pick<Clients, "closed">): Promise<ImageSignature> {
  const [first = "", ...rest] = image.split("/");
  const host = rest.length > 0 && /[.:]|^localhost$|[A-Z]/.test(first) ? first : "docker.io";
  if (!REFERENCE.test(image)) return { unknown: "The image's name is not a plain reference." };
  if (!PUBLIC_HOSTS.test(host))
    return { unknown: `${shown(host)} is not a public image registry, so run cosign verify yourself.` };
  const cosign = findProgram("cosign");
  if (!cosign) return { unknown: "There is no cosign on the PATH." };
  const args = [
    "verify",
    "--certificate-identity-regexp=.+",
    "--certificate-oidc-issuer-regexp=.+",
    "--output=json",
    "--",
    image,
  ];
  const options = {
    cwd: path.parse(cosign).root,
    env: environmentWith({}),
    timeout: SUPPLY_LIMITS.lookupsMs,
    signal: closed,
  };
  return new Promise((resolve) => {
    execFile(cosign, args, options, (error, stdout, stderr) => {
      const [signature] = [parseOrNull(stdout.trim().split("\n").at(-1) ?? "")].flat();
      const field = (name: string) => textAt(signature, "optional", name)?.slice(0, 300) ?? null;
      if (!error && textAt(signature, "critical", "type"))
        return resolve({ signer: field("Subject"), issuer: field("Issuer") });
      if (error?.code === NO_SIGNATURE) return resolve("none");
      // One that was made with a key fails here too, so a failure does not show that a signature is bad.
      const reason = error?.killed
        ? "it did not finish in time"
        : (/^Error: (.*)/m.exec(stderr)?.[1] ?? "its answer could not be read");
      resolve({ unknown: `cosign could not verify it: ${shown(reason)}.` });
    });
  });
}
