// The extras and environment markers of a Python requirement (PEP 508).
import { allows, normalName } from "../sources/python/requirement.ts";

/** Which Python will run the server is not known. A current one is assumed. */
const PYTHON = "3.12";
const COMPARISON = /(\w+) *(===?|!=|<=?|>=?|~=|not in|in) *["']([^"']*)["']/g;

export function extrasOf(line: string): string[] {
  const listed = /^[\w. -]+\[([^\]]*)\]/.exec(line.trim())?.[1] ?? "";
  return listed
    .split(",")
    .map((extra) => normalName(extra.trim()))
    .filter(Boolean);
}

/** Whether an install on this system, with these extras, takes the requirement. In doubt, it does. */
export function applies(line: string, extras: string[], platform = process.platform): boolean {
  const marker = line.split(";")[1];
  return marker === undefined || holds(marker, extras, platform);
}

export function holds(marker: string, extras: string[], platform = process.platform): boolean {
  const values: Record<string, string | undefined> = {
    sys_platform: platform,
    platform_system: { win32: "Windows", darwin: "Darwin" }[platform as string] ?? "Linux",
    os_name: platform === "win32" ? "nt" : "posix",
    implementation_name: "cpython",
    platform_python_implementation: "CPython",
  };
  function compare(variable: string, operator: string, text: string): boolean {
    if (variable === "extra") return extras.includes(normalName(text)) === (operator === "==");
    if (/^python_(full_)?version$/.test(variable)) return operator.endsWith("in") || allows(operator + text, PYTHON);
    const value = Object.hasOwn(values, variable) ? values[variable] : undefined;
    if (value === undefined) return true;
    return (operator.endsWith("in") ? text.includes(value) : text === value) !== /^(!=|not)/.test(operator);
  }
  const flat = (text: string) =>
    text.split(/\bor\b/).some((all) => all.split(/\band\b/).every((it) => it.trim() !== "0"));
  let rest = marker
    .slice(0, 1024)
    .replace(COMPARISON, (_, name, operator, text) => ` ${Number(compare(name, operator, text))} `);
  for (let before = ""; before !== rest; ) {
    before = rest;
    rest = rest.replace(/\(([^()]*)\)/g, (_, inner) => ` ${Number(flat(inner))} `);
  }
  return flat(rest);
}
