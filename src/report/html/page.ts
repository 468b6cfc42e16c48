import { createHash } from "node:crypto";
import { html, Markup } from "./markup.ts";

/** A page that holds no script, and whose policy allows nothing but its own style. `style` is not escaped. */
export function page({ title, style, body }: { title: string; style: string; body: Markup }): string {
  const digest = createHash("sha256").update(style).digest("base64");
  const policy = `default-src 'none'; style-src 'sha256-${digest}'; base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Markup(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(style)}</style>
</head>
<body>
${body}
</body>
</html>
`.source;
}
