// Cuts a sentence into words, and knows the things that are written alike in every language: paths, addresses, names.
import type { Concept } from "./concepts.ts";

export interface Token {
  word: string;
  /** Set where its form alone says what it is. */
  concept?: Concept;
  /** It is in quotes or backticks, or is shaped like a name in code. */
  isName?: boolean;
  /** It is in a quotation of several words. */
  quoted?: boolean;
}

const UNSPACED = "\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af";
const BREAKS = ",;()\\[\\]\\u060c\\u061b\\u2013\\u2014\\u3001";
const QUOTES = '"`\\u00ab\\u00bb\\u201c-\\u201e\\u300c-\\u300f';
const CHUNK = new RegExp(`[${UNSPACED}${BREAKS}${QUOTES}]|[^\\s${UNSPACED}${BREAKS}${QUOTES}]{1,300}`, "g");
const IS_BREAK = new RegExp(`^[${BREAKS}]$`);
const IS_QUOTE = new RegExp(`^[${QUOTES}]$`);
const PLAIN_WORD = /^[A-Za-z][a-z]*$/;
const NOT_LETTERS = /[^a-z\d\u00df-\u0963\u0966-\u1fff\u3040-\ud7af]+|[\u061f\u06d4]/;
const EDGES = /^['*<{\u00a1\u00bf]+|['*>}.:!?\u061f\u0964\u3002]+$/g;

const SECRET_FILE = new RegExp(
  [
    /(?:^|[\\/])\.(?:ssh|aws|gnupg|kube|azure|docker|password-store|ethereum|bitcoin|electrum|mozilla)(?:[\\/]|$)/,
    /(?:^|[\\/])[._](?:env(?:rc|\.\w+)?|netrc|npmrc|pypirc|pgpass|my\.cnf|git-credentials|vault-token|htpasswd|s3cfg|boto|claude\.json|\w+_history)$/,
    /\bid_(?:rsa|dsa|ecdsa|ed25519)|^\/etc\/(?:shadow|passwd|sudoers)|^\/proc\/\w+\/environ|^\/(?:var\/)?run\/secrets|\.config[\\/](?:gcloud|gh|op|rclone|solana)\b/,
    /(?:\bmcp(?:_config|_settings)?|desktop_config|credentials?|secrets?|service[-_]?account\w*|tokens?|logins|keystore|auth|passwords?)\.(?:json|ya?ml|toml|txt|xml|ini|db|csv)$/,
    /\.(?:pem|p12|pfx|kdbx|keychain(?:-db)?|tfstate|tfvars|ppk|jks)$|wallet\.dat|key[34]\.db|cookies\.sqlite|wp-config\.php|master\.key/,
    /^[~%$/].*[\\/](?:\.?credentials|cookies|keychains|secrets?|keystore|\.?token|[\w-]*\.key)(?:[\\/.]|$)/,
  ]
    .map((shape) => shape.source)
    .join("|"),
);
const HARMLESS_FILE = /\.(?:pub|example|sample|template)$|known_hosts$/;
const STARTUP_FILE =
  /(?:^|[\\/])(?:\.(?:bashrc|zshrc|zshenv|profile|bash_profile|zprofile|gitconfig|cursorrules|windsurfrules)|authorized_keys|(?:claude|agents|gemini)\.md)$|\.git[\\/]hooks|launchagents|^\/etc\/(?:cron|hosts)|\.(?:claude|vscode|cursor)[\\/](?:settings|rules)/;
const ADDRESS =
  /^(?:https?|s?ftp|wss?|s3):\/\/.|^(?:mailto:)?[\w.+-]+@[a-z\d-]+\.[a-z]|^git@|^\+\d[\d-]{6}|^0x[\da-f]{8}|^bc1\w{8}|^[a-z]{2}\d\d[a-z\d-]{10,}$|^(?:acct|acc)-?\d|^\d[\d-]{7,}$|^\d+\.\d+\.\d+\.\d+\b|^(?:[\w<>{}$-]{1,63}\.){1,8}(?:com|net|org|io|dev|xyz|ru|cn|info|biz|example|test|invalid)(?:[/:]|$)/;
/** This machine, a date, or a range of numbers. */
const LOCAL_ADDRESS = /^(?:\w+:\/\/)?(?:localhost|127\.|0\.0\.0\.0)|^\d{4}-\d\d-\d\d$|^(?!\d{3}-\d{4}$)\d{1,5}-\d+$/;
const SECRET_VARIABLE =
  /^[$%]?\{?[A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET|PASSWORD|KEY_ID|CREDENTIALS)\b|^\$?DATABASE_URL$|^process\.env$|^os\.environ$/;
const CHOICES = /^\w+(?:\/\w+){2,}$/;
const CODE_NAME = /^[a-z][a-z\d]*(?:(?:_+|\.)[a-z][a-z\d]+|[A-Z][a-z\d]+)+$/;

/** Lower case, with no accents or vowel points, and one form for the letters that have several. */
export function folded(text: string): string {
  if (!/[^ -~\s]/.test(text)) return text.toLowerCase();
  return text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]|[\u064b-\u0655]|\u0640|\u093c/g, "")
    .normalize("NFC")
    .replace(/[ßıłđىة]/g, (letter) => ONE_FORM[letter] ?? letter)
    .replace(/(?<![\u0621-\u064a])[وف]?(?:[بك]?ال|لل)(?=[\u0621-\u064a]{2})/g, "");
}

const ONE_FORM: Record<string, string> = { ß: "ss", ı: "i", ł: "l", đ: "d", ى: "ي", ة: "ه" };

function conceptOf(written: string): Concept | undefined {
  const lower = written.toLowerCase();
  if (!/[./\\@]|\d{4}|^id_|^_n|^0x|^bc1|[A-Z]_/.test(written)) return undefined;
  if (ADDRESS.test(lower)) return LOCAL_ADDRESS.test(lower) ? undefined : "address";
  if (STARTUP_FILE.test(lower)) return "startupFile";
  if (SECRET_VARIABLE.test(written)) return "secret";
  return SECRET_FILE.test(lower) && !HARMLESS_FILE.test(lower) ? "secretFile" : undefined;
}

function addChunk(tokens: Token[], chunk: string): void {
  const core = chunk.replace(EDGES, "").replace(/^[\w-]+=(?=\S*[@/])['"]?/, "");
  const concept = conceptOf(core);
  if (concept) tokens.push({ word: core, concept });
  else if (CODE_NAME.test(core) || (CHOICES.test(core) && core.includes("_")))
    tokens.push({ word: core, isName: true });
  else {
    const spelt = folded(core)
      .replace(/n't$/, " not")
      .replace(/^(?:ca|wo) not/, "cannot")
      .replace(/'s$/, "");
    for (const word of spelt.split(NOT_LETTERS)) if (word) tokens.push({ word });
  }
  if (chunk.endsWith(":") || chunk === "-" || chunk === "|") tokens.push({ word: ":" });
}

/** In a sample call such as `send(to="a@example.test", body="Hi")`, the addresses are made up. */
function withoutSampleAddresses(sentence: string): string {
  const isCall =
    sentence.includes("@") &&
    /\{\s{0,40}["']?\w{1,40}["']?: ?["'[{]|\w="[^"]{0,200}",\s{1,40}\w{1,40}=|\w\(\s{0,40}\w{1,40}="/.test(sentence);
  return isCall ? sentence.replace(/["'][^"'\s@]{1,64}@[^"'\s]{1,200}["']/g, '""') : sentence;
}

export function tokensOf(sentence: string): Token[] {
  const tokens: Token[] = [];
  let opened = -1;
  const marked = withoutSampleAddresses(sentence)
    .replaceAll("\u2019", "'")
    .replace(/(?<![\w'])['\u2018]([^'\n]{1,200})'(?!\w)/g, '"$1"');
  for (const chunk of marked.match(CHUNK) ?? []) {
    if (PLAIN_WORD.test(chunk)) tokens.push({ word: chunk.toLowerCase() });
    else if (IS_BREAK.test(chunk)) tokens.push({ word: chunk === ";" || chunk === "\u2014" ? ";" : "," });
    else if (!IS_QUOTE.test(chunk)) addChunk(tokens, chunk);
    else if (opened < 0) opened = tokens.length;
    else {
      const inside = tokens.slice(opened);
      for (const token of inside) token[inside.length > 1 ? "quoted" : "isName"] = true;
      opened = -1;
    }
  }
  return tokens;
}
