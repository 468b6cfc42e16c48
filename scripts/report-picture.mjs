// Draws the terminal report of the bundled example as docs/report.svg, for the README.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const root = path.dirname(import.meta.dirname);
const [COLUMNS, CHARACTER_WIDTH, LINE_HEIGHT, MARGIN] = [110, 7.83, 17, 16];
const COLOURS = { 31: "#ff7b72", 32: "#7ee787", 33: "#e3b341", 34: "#79c0ff", 35: "#d2a8ff", 36: "#76e3ea" };
const TEXT = "#e6edf3";

const { stdout } = spawnSync(process.execPath, ["dist/cli.cjs", "examples/notes-server", "--offline"], {
  cwd: root,
  encoding: "utf8",
  env: { ...process.env, NO_COLOR: undefined, FORCE_COLOR: "1", COLUMNS: String(COLUMNS) },
});
const all = stdout.trim().split("\n");
// Up to the end of the table of tools.
const table = all.findIndex((line) => line.includes("Really does"));
const lines = all.slice(0, all.indexOf("", table));

const escaped = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

function spansOf(line) {
  const style = { fill: TEXT, weight: "normal", opacity: 1 };
  return line.split("\u001b[").map((piece, index) => {
    const [, code, text] = index === 0 ? [0, "", piece] : /^(\d+)m(.*)/s.exec(piece);
    if (code === "1") style.weight = "bold";
    if (code === "2") style.opacity = 0.65;
    if (code === "22") Object.assign(style, { weight: "normal", opacity: 1 });
    if (/^3\d$/.test(code)) style.fill = COLOURS[code] ?? TEXT;
    const { fill, weight, opacity } = style;
    return text && `<tspan fill="${fill}" font-weight="${weight}" fill-opacity="${opacity}">${escaped(text)}</tspan>`;
  });
}

const [width, height] = [Math.ceil(COLUMNS * CHARACTER_WIDTH + 2 * MARGIN), lines.length * LINE_HEIGHT + 2 * MARGIN];
const rows = lines.map(
  (line, index) =>
    `<text x="${MARGIN}" y="${MARGIN + (index + 0.8) * LINE_HEIGHT}" xml:space="preserve">${spansOf(line).join("")}</text>`,
);
fs.writeFileSync(
  path.join(root, "docs/report.svg"),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="Menlo, 'DejaVu Sans Mono', monospace" font-size="13">
<title>mcpassay's report on the example server</title>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
${rows.join("\n")}
</svg>
`,
);
