/**
 * Sections of keys, as Python's configparser reads setup.cfg and pip.conf: `=` or `:`, and indented lines that continue
 * a value. The `ini` package has neither. Keys come in lower case, with `-` for `_`, and values without
 * the quotes and trailing comments that people add.
 */
export function parseIni(text: string): Map<string, Map<string, string>> {
  const sections = new Map<string, Map<string, string>>();
  let section = new Map<string, string>();
  let open: { key: string; indent: number } | null = null;
  for (const raw of text.split("\n")) {
    const line = raw.replace(/\s#.*/, "").trim();
    if (line === "" || /^[#;]/.test(line)) continue;
    const indent = raw.search(/\S/);
    const separator = line.search(/[=:]/);
    if (open && indent > open.indent) {
      const earlier = section.get(open.key);
      section.set(open.key, earlier ? `${earlier}\n${line}` : line);
    } else if (line.startsWith("[") && line.includes("]")) {
      const name = line.slice(1, line.lastIndexOf("]"));
      section = sections.get(name) ?? new Map();
      sections.set(name, section);
      open = null;
    } else if (separator > 0) {
      open = { key: line.slice(0, separator).trim().toLowerCase().replaceAll("_", "-"), indent };
      section.set(
        open.key,
        line
          .slice(separator + 1)
          .trim()
          .replace(/^(["'])(.*)\1$/, "$2"),
      );
    }
  }
  return sections;
}
