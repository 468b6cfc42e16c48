// The checklist's question: does what the running server lists match the signed lock?
import fs from "node:fs";
import { listed } from "../checks/wording.ts";
import { ConfigError } from "../model/errors.ts";
import type { ChecklistAnswer, Subject } from "../model/review.ts";
import type { Environment } from "../util/environment.ts";
import { driftOf, type Offer } from "./definitions.ts";
import { readLock, signatureProblem } from "./file.ts";
import { remoteId } from "./identity.ts";
import { readKey } from "./key.ts";

type Standing = Pick<ChecklistAnswer, "status" | "detail">;

const sentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

export function listingAgainstLock(file: string, env: Environment, subject: Subject, offer: Offer): Standing {
  const unlocked = "It is in no lock. `mcpassay lock` records what it lists.";
  if (!fs.existsSync(file)) return { status: "not-checked", detail: unlocked };
  try {
    const { servers } = readLock(file);
    const server =
      servers.find(({ name }) => name === subject.name) ??
      servers.find(({ code }) => code.package === subject.name || code.id === remoteId(subject.target));
    if (!server) return { status: "not-checked", detail: unlocked };
    const problem = signatureProblem(server, readKey(env));
    if (problem) return { status: "fail", detail: sentence(problem) };
    const drift = driftOf(server, offer).filter(({ part }) => part !== "resources");
    const differences = drift.map(({ id, status }) =>
      id === null ? "the instructions are changed" : `${id} is ${status}`,
    );
    if (drift.length > 0) return { status: "fail", detail: `It differs from the lock: ${listed(differences)}.` };
    if (server.unpinned.includes("tools"))
      return { status: "not-checked", detail: "The lock was made with no listing, and its tools are not pinned yet." };
    return { status: "pass", detail: "What it lists matches the signed lock." };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { status: "not-checked", detail: sentence(error.message) };
  }
}
