// Made-up credentials. They are put together as the tests run, so that no scanner takes this repository for a leak.
import { createHash } from "node:crypto";

/** Letters and digits that depend on `seed` alone. */
export function noise(length: number, seed = ""): string {
  let text = "";
  for (let round = 0; text.length < length; round++) {
    text += createHash("sha256").update(`${seed} ${round}`).digest("base64").replace(/\W/g, "");
  }
  return text.slice(0, length);
}

export const githubToken = (seed = "") => `ghp_${noise(36, seed)}`;

export const base64 = (text: string) => Buffer.from(text).toString("base64");

export function signedToken(claims: object): string {
  const part = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");
  return `${part({ alg: "HS256", typ: "JWT" })}.${part(claims)}.${noise(43, "signature")}`;
}
