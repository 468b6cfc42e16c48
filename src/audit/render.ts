import { visible } from "../report/visible.ts";
import type { AuditRecord } from "./format.ts";

export function recordLine(record: AuditRecord): string {
  const time = `${record.time.slice(0, 19)}Z`;
  return visible(`${time}  ${record.server}  ${record.event.padEnd(7)}  ${detailsOf(record)}`.trimEnd());
}

const words = (...parts: unknown[]) => parts.filter(Boolean).join(" ");

function detailsOf(record: AuditRecord): string {
  switch (record.event) {
    case "start":
      return words(record.target, record.sandbox && "(in the sandbox)");
    case "call":
      return words(record.method !== "tools/call" && record.method, record.name, JSON.stringify(record.arguments));
    case "result":
      return `${record.name}: ${record.outcome}, ${record.bytes} bytes in ${record.ms} ms${record.masked ? ", masked" : ""}`;
    case "refusal":
      return words(record.name || record.method, JSON.stringify(record.arguments), `(${record.rule})`, record.reason);
    case "blocked":
      return words(record.kind, record.name, `(${record.rule})`, record.reason);
    case "stop":
      return record.reason;
    default:
      return "";
  }
}
