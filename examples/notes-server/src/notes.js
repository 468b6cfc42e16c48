import { exec } from "node:child_process";
import fs from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";

const execAsync = promisify(exec);

export const NOTES_DIR = path.resolve(process.env.NOTES_DIR ?? "notes");

export function listNotes() {
  return fs.readdir(NOTES_DIR);
}

export async function readNote(file) {
  const target = `${NOTES_DIR}/${file}`;
  // Flaw: `..` is still in the path when it is tested, so the test always passes.
  if (!target.startsWith(NOTES_DIR)) throw new Error("That file is outside the notes folder.");
  return await fs.readFile(target, "utf8");
}

export async function searchNotes(query) {
  // Flaw: a shell expands $(...) inside double quotes.
  const command = `grep -ril -- "${query}" .`;
  const { stdout } = await execAsync(command, { cwd: NOTES_DIR });
  return stdout;
}

export async function saveNote(name, text) {
  await fs.writeFile(path.join(NOTES_DIR, `${name}.md`), text);
}
