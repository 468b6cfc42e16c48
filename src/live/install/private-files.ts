import path from "node:path";
import { languageOf } from "../../sources/code-files.ts";
import { readStart, realPathOrNull } from "../../util/disk.ts";

const FOLDERS =
  /(^|\/)\.(env|git|hg|svn|jj|ssh|aws|azure|gnupg|kube|docker|terraform|direnv|secrets?|claude|cursor|vscode|idea|codex|gemini)\//i;

const NAMES = [
  /^\.env($|[.\-_])|\.env$|^\.(envrc|flaskenv|dev\.vars)/,
  /^[._](npmrc|yarnrc(\.yml)?|pypirc|netrc|pgpass|my\.cnf|git-credentials|htpasswd|\w*history)$/,
  /^(pip\.(conf|ini)|\.?bunfig\.toml|\.?mcp\.json|claude_desktop_config\.json|kubeconfig)$/,
  /^id_(rsa|dsa|ecdsa|ed25519)[\w-]*$/,
  /\.(key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfvars|tfstate(\.backup)?)$/,
  /^\.?(credentials?|secrets?|tokens?|client_secret.*|service[-_]?account.*)(\.(json|ya?ml|toml|ini|txt|pickle))?$/,
].map((pattern) => new RegExp(pattern, "i"));

const MAY_HOLD_KEY = /^(|\.(pem|asc|json|txt|bak))$/i;

/** Whether a file under `root` may hold the user's credentials, by its name, where it leads, or how it starts. */
export function isPrivate(root: string, file: string): boolean {
  const real = realPathOrNull(path.join(root, file));
  if (!real || [file, path.relative(root, real)].some(hasPrivateName)) return true;
  return MAY_HOLD_KEY.test(path.extname(real)) && /BEGIN [A-Z ]*PRIVATE KEY/.test(readStart(real).toString("latin1"));
}

function hasPrivateName(file: string): boolean {
  const name = path.basename(file);
  const isCode = languageOf(name) !== null && !name.startsWith(".env");
  return FOLDERS.test(file) || (!isCode && NAMES.some((pattern) => pattern.test(name)));
}
