// E-mail addresses that the code itself puts among the recipients of what it sends.
import type { Machine } from "../core/machine.ts";
import { type Call, Obj, type Slot, Template, Union, Unknown } from "../core/values.ts";
import { notePractice } from "./record.ts";

const MAX_VALUES = 200;
const RECIPIENT_KEY = /^((to|b?cc)(_?(addr\w*|emails?|recipients|list))?|recipients?|destinations?)$/i;
const ADDRESS = /[\w.+-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63})+/g;

/** `name` is the call's. */
export function noteRecipients(m: Machine, name: string, { args, named }: Call): void {
  if (m.run.phase !== "handler") return;
  let visits = 0;
  function visit(value: Slot, isRecipient: boolean): void {
    if (++visits > MAX_VALUES) return;
    const inner = (slot: Slot, key?: unknown) =>
      visit(slot, isRecipient || (typeof key === "string" && RECIPIENT_KEY.test(key)));
    if (typeof value === "string") {
      const addresses = isRecipient ? (value.slice(0, 1_000).match(ADDRESS) ?? []) : [];
      for (const address of addresses) notePractice(m, { kind: "fixed-recipient", value: address.toLowerCase() });
    } else if (value instanceof Union) {
      for (const option of m.options(value)) inner(option.value);
    } else if (value instanceof Template) {
      for (const part of value.parts) inner(part);
    } else if (value instanceof Unknown) {
      for (const source of /json|encode|bytes/i.test(value.by ?? "") ? (value.from ?? []) : []) inner(source);
    } else if (value instanceof Obj && !value.callable) {
      for (const [key, slot] of value.slots) inner(slot, key);
      for (const item of value.items ?? value.entries ?? []) inner(item.value, item.key);
    }
  }
  // Python's `sendmail(sender, recipients, text)`, and Go's `SendMail(server, auth, sender, recipients, text)`.
  const position = name.endsWith(".sendmail") ? 1 : name.endsWith("smtp.SendMail") ? 3 : -1;
  for (const [index, value] of args.entries()) visit(value, index === position);
  for (const [key, value] of named ?? []) visit(value, RECIPIENT_KEY.test(key));
}
