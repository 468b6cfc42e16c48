// A throwaway authority. Node signs but cannot write a certificate, and the libraries that can take longer to load
// than a server takes to start.
import { createHash, generateKeyPairSync, type KeyObject, randomBytes, sign } from "node:crypto";
import { isIPv4 } from "node:net";

const DAY_MS = 86_400_000;
const NAME = "Sandbox recorder";

function der(tag: number, ...parts: Uint8Array[]): Buffer {
  const body = Buffer.concat(parts);
  const size = body.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 255];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const hex = (digits: string) => Buffer.from(digits, "hex");
const sequence = (...parts: Uint8Array[]) => der(0x30, ...parts);
const oid = (digits: string) => der(0x06, hex(digits));
const TRUE = hex("0101ff");
const ECDSA_WITH_SHA256 = "2a8648ce3d040302";

const commonName = (text: string) => sequence(der(0x31, sequence(oid("550403"), der(0x0c, Buffer.from(text)))));
const time = (at: number) => der(0x17, Buffer.from(`${new Date(at).toISOString().replace(/\D/g, "").slice(2, 14)}Z`));
const extension = (id: string, value: Buffer, ...critical: Buffer[]) =>
  sequence(oid(id), ...critical, der(0x04, value));
const publicPart = (key: KeyObject) => key.export({ type: "spki", format: "der" });
const identifier = (key: KeyObject) => createHash("sha1").update(publicPart(key)).digest();
const newKeys = () => generateKeyPairSync("ec", { namedCurve: "P-256" });

export interface Authority {
  /** In PEM, for clients to trust. */
  certificate: string;
  issue(host: string): { key: string; cert: string };
}

export function makeAuthority(): Authority {
  const authority = newKeys();
  let leaf: ReturnType<typeof newKeys> | undefined;

  // Python 3.13 insists on the key identifiers and the key usage.
  function certify(subject: string, key: KeyObject, extensions: Buffer[]): string {
    const algorithm = sequence(oid(ECDSA_WITH_SHA256));
    const identifiers = [
      extension("551d0e", der(0x04, identifier(key))),
      extension("551d23", sequence(der(0x80, identifier(authority.publicKey)))),
    ];
    const body = sequence(
      der(0xa0, hex("020102")),
      der(0x02, hex("01"), randomBytes(15)),
      algorithm,
      commonName(NAME),
      sequence(time(Date.now() - DAY_MS), time(Date.now() + 30 * DAY_MS)),
      commonName(subject),
      publicPart(key),
      der(0xa3, sequence(...identifiers, ...extensions)),
    );
    const signed = sequence(body, algorithm, der(0x03, hex("00"), sign("sha256", body, authority.privateKey)));
    const lines = signed.toString("base64").replace(/.{1,64}/g, "$&\n");
    return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
  }

  const isAuthority = extension("551d13", sequence(TRUE), TRUE);
  const signsCertificates = extension("551d0f", hex("03020106"), TRUE);
  return {
    certificate: certify(NAME, authority.publicKey, [isAuthority, signsCertificates]),
    issue(host) {
      leaf ??= newKeys();
      const name = isIPv4(host) ? der(0x87, Buffer.from(host.split(".").map(Number))) : der(0x82, Buffer.from(host));
      const forServers = extension("551d25", sequence(oid("2b06010505070301")));
      return {
        key: leaf.privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
        cert: certify("server", leaf.publicKey, [extension("551d11", sequence(name)), forServers]),
      };
    },
  };
}
