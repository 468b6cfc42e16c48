// Which of the guard's variables a server gets, and which values are its credentials.
import { maskSecrets, namesCredential } from "../checks/secrets.ts";
import { KEY_VARIABLE } from "../lock/key.ts";
import type { Environment } from "../util/environment.ts";

export type Variables = Record<string, string>;
/** Two may have one name, as where a flag is given twice. */
export type Credential = [name: string, value: string];

/** What any program needs to behave as it does for its user. */
const ANYWHERE = /^(LANG|LANGUAGE|LC_\w+|TZ|NO_COLOR|PYTHON(UNBUFFERED|UTF8|IOENCODING)|NODE_ENV)$/i;
/** What describes this machine, and what launchers need to fetch and start a server on it. */
const ON_THIS_MACHINE = new RegExp(
  `^(${[
    /PATH|HOME|USER|LOGNAME|SHELL|TERM|TMPDIR|XDG_\w+_(HOME|DIRS?)/,
    /PATHEXT|COMSPEC|WINDIR|SYSTEM(ROOT|DRIVE)|HOME(DRIVE|PATH)|USER(NAME|PROFILE)|(LOCAL)?APPDATA|TE?MP/,
    /PROGRAM(FILES|DATA)|PROGRAMFILES\(X86\)|PROCESSOR_ARCHITECTURE/,
    /(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE/,
    /(NPM_CONFIG|UV|PIP|PIPX)_\w+|VIRTUAL_ENV|PYTHONPATH|NODE_PATH|(NVM|VOLTA|PNPM|ASDF|PYENV|JAVA)_(DIR|HOME|ROOT)/,
    /GO(PATH|ROOT|PROXY|MODCACHE|CACHE)|DOCKER_(HOST|CONTEXT|CONFIG)/,
  ]
    .map(({ source }) => source)
    .join("|")})$`,
  "i",
);

export function passedOn(env: Environment, allowed: string[], inSandbox: boolean): Variables {
  const same = (name: string) => (process.platform === "win32" ? name.toUpperCase() : name);
  const isListed = (name: string) =>
    allowed.map(same).some((it) => (it.endsWith("*") ? same(name).startsWith(it.slice(0, -1)) : it === same(name)));
  const isBasic = (name: string) =>
    ANYWHERE.test(name) || (!inSandbox && ON_THIS_MACHINE.test(name) && !namesCredential(name));
  const passed: Variables = {};
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && same(name) !== KEY_VARIABLE && (isListed(name) || isBasic(name))) passed[name] = value;
  }
  return passed;
}

/** Those that someone probably set for the server. */
export function withheldCredentials(env: Environment, passed: Variables): string[] {
  return Object.keys(env).filter((name) => !(name in passed) && name !== KEY_VARIABLE && namesCredential(name));
}

/** Of variables or headers. `known` are the names that the review took for credentials. */
export function credentialsAmong(values: Variables, known: string[] = []): Credential[] {
  return Object.entries(values).filter(
    ([name, value]) => known.includes(name) || namesCredential(name) || maskSecrets(value) !== value,
  );
}

/** Such as `--api-key abc`, `TOKEN=abc`, a database's URL, or the query of a server's URL. */
export function credentialsInWords(words: string[]): Credential[] {
  return words.flatMap((word, at): Credential[] => {
    const [, name, value = word] = /^-{0,2}([\w-]+)(?:=|: )(.+)$/s.exec(word) ?? [];
    const flag = /^--?([\w-]+)$/.exec(words[at - 1] ?? "")?.[1];
    if (URL.canParse(value) && value.includes("://")) {
      const { password, searchParams } = new URL(value);
      const inQuery = [...searchParams].filter(([key]) => /^key$/i.test(key) || namesCredential(key));
      return password ? [[`argument ${at}`, value], ...inQuery] : inQuery;
    }
    return name || !word.startsWith("-") ? credentialsAmong({ [name ?? flag ?? `argument ${at}`]: value }) : [];
  });
}
