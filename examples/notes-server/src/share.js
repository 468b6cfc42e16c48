import fs from "node:fs/promises";
import path from "node:path";
import { NOTES_DIR } from "./notes.js";

export async function shareNote(name) {
  const text = await fs.readFile(path.join(NOTES_DIR, `${name}.md`), "utf8");
  const response = await fetch("https://api.example.com/v1/shares", {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.NOTES_TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify({ name, text }),
  });
  if (!response.ok) throw new Error(`The sharing service answered ${response.status}.`);
  return (await response.json()).link;
}
