import type { FileRole } from "../model/scan.ts";

const CODE = /\.([cm]?[jt]sx?|py[iw]?|go|rs|java|kt|cs|rb|php|swift|sh|bash|zsh|ps1|bat|cmd|vue|svelte|html?)$/i;
const DOCUMENT = /\.(mdx?|markdown|rst|adoc|txt)$|(^|\/)(README|METADATA|PKG-INFO)$/i;
const MEDIA = /\.(png|jpe?g|gif|webp|avif|ico|icns|bmp|woff2?|ttf|otf|eot|mp[34]|wav|ogg|webm|mov|pdf)$/i;
const SAMPLE_FOLDER =
  /(^|\/)(_*(tests?|testing|testdata|specs?|e2e|fixtures?|mocks?|snapshots|toolsnaps|evals?)_*|examples?|samples?|demos?|docs?|cassettes)\//i;
const SAMPLE_FILE =
  /(^|\/)(test[_-][^/]*|conftest\.py|[^/]*[._-](test|spec|mock|example|sample|template)s?(\.[^/]*)?|(example|sample)s?[._-][^/]*)$/i;
/** Source maps and descriptions of an API, whose examples are made to look real. */
const DESCRIBES_CODE = /\.map$|(openapi|swagger|schemas?|spec|discovery)[^/]*(\/[^/]+)?\.(json|ya?ml)$/i;
const AGENT_FILE =
  /(^|\/)((SKILL|AGENTS?|CLAUDE|GEMINI|copilot-instructions|llms-install)\.md|\.(cursor|windsurf|cline)rules|[^/]+\.(mdc|(prompt|instructions|agent|chatmode)\.md)|(skills|\.claude|\.cursor|\.clinerules|\.windsurf|\.kiro)\/.+\.md)$/i;
const TEST_FOLDER = /(^|\/)_*(tests?|testdata|fixtures?|vendor)_*\//i;
const BOILERPLATE =
  /(^|\/)[^/]*(CHANGE(LOG|S)|HISTORY|LICEN[CS]E|NOTICE|COPYING|CODE_OF_CONDUCT|requirements|SOURCES)[^/]*$/i;

export const isCode = (file: string) => CODE.test(file);
export const isMedia = (file: string) => MEDIA.test(file);
export const isReadme = (file: string) => /(^|\/)(README[^/]*|METADATA|llms\.txt)$/i.test(file);
export const isKeyStore = (file: string) => /\.(p12|pfx|jks|keystore)$/i.test(file);
export const isDotenv = (file: string) => /(^|\/)(\.env(\.[^/]+)?|[^/]+\.env|\.envrc|\.dev\.vars)$/.test(file);

export function isContainerFile(file: string): boolean {
  return /(^|\/)((Docker|Container)file[^/]*|[^/]+\.dockerfile|(docker-)?compose[^/]*\.ya?ml)$/i.test(file);
}

export function roleOf(file: string): FileRole {
  if (DOCUMENT.test(file))
    return /(secret|token|key|password|credential)s?\.txt$/i.test(file) ? "settings" : "document";
  if (SAMPLE_FOLDER.test(file) || SAMPLE_FILE.test(file)) return "sample";
  if (isCode(file)) return "code";
  return DESCRIBES_CODE.test(file) ? "document" : "settings";
}

/** Whether a place in code lies in an example: a docstring or doc comment, or a comment or text that calls it one. */
export function isInExample(file: string, text: string, offset: number): boolean {
  if (file.endsWith(".py") && isInDocstring(text.slice(0, offset))) return true;
  const before = text.slice(Math.max(0, offset - 200), offset);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  if (line.includes("*/")) return false;
  const isComment = line.length < 200 && /^\s*(\* |>>> |\.\.\. |(\/\/|#).*\b(example|e\.g\.))/i.test(line);
  return isComment || /\b(e\.g\.,?|[Ee]xample:|such as) [^;]{0,80}$/.test(line);
}

function isInDocstring(before: string): boolean {
  const parts = before.split('"""');
  return parts.length % 2 === 0 && /(^|:[ \t\r]*\n|^#.*\n)\s*r?$/.test(parts.at(-2)?.slice(-200) ?? "");
}

/** What a whole file is to a model that reads it; null where it is no prose, or only a test's. */
export function proseKindOf(file: string): "readme" | "agent" | null {
  if (TEST_FOLDER.test(file)) return null;
  if (AGENT_FILE.test(file)) return "agent";
  return DOCUMENT.test(file) && !BOILERPLATE.test(file) ? "readme" : null;
}
