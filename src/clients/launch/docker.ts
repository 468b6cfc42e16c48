// `docker run`, and the programs that take the same options.
import type { Container, Word } from "../../model/client-config.ts";
import { shown } from "../../util/messages.ts";
import { type Launcher, unknown } from "./line.ts";
import { readOptions } from "./options.ts";

const RUN = {
  switches:
    /^-[diPqt]$|^--(detach|disable-content-trust|help|init|interactive|no-healthcheck|oom-kill-disable|privileged|publish-all|quiet|read-only|rm|sig-proxy|tty|use-api-socket|replace|no-hosts|env-host|rmi)$/,
};
const LONG_NAMES: Record<string, string> = {
  "-e": "env",
  "-v": "volume",
  "-p": "publish",
  "-P": "publish-all",
  "-u": "user",
  "-i": "interactive",
  "--net": "network",
};
const DIGEST = /@sha256:[\da-f]{64}$/i;
const RELEASE_TAG = /:v?\d+\.\d+\.\d+[^/:]*$|:(sha-)?[\da-f]{7,40}$/;

export const docker: Launcher = (words, line) => {
  const verbs = readOptions(words, { valued: /^(-[Hcl]|--(host|context|config|log-level|connection))$/ }).rest;
  const [verb, ...others] = verbs[0]?.text === "container" ? verbs.slice(1) : verbs;
  if (verb?.text !== "run")
    return unknown(`it is started by \`docker ${shown(verb?.text ?? "", 20)}\`, and names no image`);
  const { options: given, rest } = readOptions(others, RUN);
  const options = given.map(({ name, value }) => ({ name: LONG_NAMES[name] ?? name.replace(/^-+/, ""), value }));
  line.container = { options, mounts: options.flatMap(mountOf) };
  for (const { value } of options.filter(({ name }) => name === "env")) {
    const [name = "", text = null] = value.text.split(/=(.*)/s);
    line.env.push({ name, value: text, from: value.from });
  }
  const [image, ...args] = rest;
  if (!image) return unknown("the launch line names no image");
  line.args = args;
  const isOwn =
    /^(localhost\/|sha256:)/.test(image.text) || options.some((it) => it.name === "pull" && it.value.text === "never");
  const pin = DIGEST.test(image.text) ? "exact" : RELEASE_TAG.test(image.text) ? "tag" : "none";
  if (!isOwn) line.downloads.push({ kind: "image", name: image.text, pin, helper: false, word: image });
  return { kind: "image", name: image.text };
};

function mountOf({ name, value }: { name: string; value: Word }): Container["mounts"] {
  if (name === "volume") {
    const [, source, rest = ""] =
      /^((?:[a-z]:(?=[\\/]))?(?:\$\{[^}]*\}|\{env:\w+\}|[^:])*):(.*)$/is.exec(value.text) ?? [];
    return source ? [{ source: { ...value, text: source }, readOnly: /[:,]ro(,|$)/.test(rest) }] : [];
  }
  const source = name === "mount" && /(?:^|,)(?:src|source)=([^,]+)/.exec(value.text)?.[1];
  const readOnly = /(^|,)(ro|readonly)(=(true|1))?(,|$)/.test(value.text);
  return source ? [{ source: { ...value, text: source }, readOnly }] : [];
}
