// Parsers and validators that accept one narrow form. Where one has passed, the text is known to have that form.
import { asValue } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { mix } from "../../../engine/core/text.ts";
import { type External, filled, MISSING, type Value } from "../../../engine/core/values.ts";
import { STAYS_LOCAL } from "../../../libraries/go/shapes.ts";
import { tuple } from "../runtime/errors.ts";
import { byMember, type MemberNative } from "../runtime/foreign.ts";
import { failsUnless } from "./format.ts";
import { textOf } from "./strings.ts";

const UUID = "^(urn:uuid:)?[0-9a-fA-F][0-9a-fA-F-]*$";
const VERSION = "^v?[0-9][0-9A-Za-z.+-]*$";
const DNS_NAME = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";

const hasForm = (m: Machine, text: Value, pattern: string) => matches(m, textOf(m, text), pattern, "");
const errorUnless = (m: Machine, text: Value, pattern: string) => failsUnless(m, hasForm(m, text, pattern));

function parsed(m: Machine, text: Value, pattern: string, external: External): Value {
  const value = mix(m, [text], { kind: "inert" });
  value.external = { ...external, path: `${external.path}()`, members: undefined };
  return tuple(m, value, errorUnless(m, text, pattern));
}

const parses =
  (pattern: string): MemberNative =>
  (m, [text], _, external) =>
    parsed(m, text, pattern, external);

/** A time holds letters, digits, signs, and the other characters of its layout. */
export const parsesTime: MemberNative = (m, [layout, text], _, external) => {
  // A layout that is not a constant here is one of the package's own, such as `time.RFC3339`.
  const own = typeof layout === "string" ? layout.replace(/[\w:.,+-]/g, "").replace(/./gs, "\\$&") : "";
  return typeof text === "string" ? MISSING : parsed(m, text, `^[0-9A-Za-z][0-9A-Za-z:.,+${own}-]*$`, external);
};

export const localizes: MemberNative = (m, [path]) => tuple(m, path, errorUnless(m, path, STAYS_LOCAL));

export const UUIDS = byMember({
  "Parse|FromString": parses(UUID),
  Validate: (m, [text]) => errorUnless(m, text, UUID),
});

export const VERSIONS = byMember({
  "NewVersion|StrictNewVersion": parses(VERSION),
  IsValid: (m, [text]) => asValue(m, hasForm(m, text, VERSION)),
});

export const HEX = byMember({
  DecodeString: (m, [text]) =>
    tuple(m, mix(m, [text], { kind: "decode" }, "string"), errorUnless(m, text, "^[0-9a-fA-F]*$")),
});

/** Kubernetes gives a list of what is wrong with a name. */
export const KUBERNETES_NAMES = byMember({
  "IsDNS1123Subdomain|IsDNS1123Label|IsDNS1035Label": (m, [text]) =>
    m.choose(not(hasForm(m, text, DNS_NAME)), m.listOf([filled([], "string")]), null),
});
