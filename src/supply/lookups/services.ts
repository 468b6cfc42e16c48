// The addresses of the services beside the registries. Only the user's environment sets them.
import { isPublicRegistry, type Unknown } from "../../model/supply.ts";
import { baseAddress } from "../../sources/net/get.ts";

const DEFAULTS = {
  MCPASSAY_OSV_URL: "https://api.osv.dev/",
  MCPASSAY_NPM_DOWNLOADS_URL: "https://api.npmjs.org/",
};

/** Ends with a slash. Null where the variable is not set. */
export function addressIn(variable: string): URL | Unknown | null {
  const text = process.env[variable]?.trim();
  if (!text) return null;
  const url = baseAddress(text);
  if (url && /^https?:$/.test(url.protocol)) return url;
  return {
    unknown: text === "off" ? `${variable} is off.` : `${variable} is not an http or https address, nor "off".`,
  };
}

export const serviceAt = (variable: keyof typeof DEFAULTS): URL | Unknown =>
  addressIn(variable) ?? new URL(DEFAULTS[variable]);

/** Whether the names in a registry are no secret. A mirror cannot be told from a private one, unless the user says so. */
export function isPublic(address: string): boolean {
  const mirrors = process.env.MCPASSAY_PUBLIC_REGISTRIES?.split(/[\s,]+/).flatMap((it) => baseAddress(it)?.href ?? []);
  const plain = `${address.replace(/\/\/[^/]*@/, "//")}/`;
  return isPublicRegistry(plain) || (mirrors ?? []).some((mirror) => plain.startsWith(mirror));
}
