import fs from "node:fs";
import path from "node:path";

/**
 * Puts `files` (name to text or bytes) in `folder` without emptying it first, so that a process that is running from it goes on
 * working: each file appears whole, and chunks appear before the entries that import them. Old files go only on `prune`.
 */
export function replaceFolder(folder, files, { prune }) {
  const isEntry = (name) => name === "index.js" || name === "cli.cjs";
  for (const [name, text] of [...files].sort(([a], [b]) => isEntry(a) - isEntry(b))) {
    const file = path.join(folder, name);
    const staged = `${file}.${process.pid}.tmp`;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(staged, text, { mode: text.indexOf("#!") === 0 ? 0o755 : 0o644 });
    fs.renameSync(staged, file);
  }
  if (!prune) return;
  for (const entry of fs.readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    const stale = entry.isFile() && !files.has(path.relative(folder, file)) && !file.endsWith(".tmp");
    if (stale) fs.rmSync(file, { force: true });
  }
}
