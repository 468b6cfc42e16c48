import { commandWordOf } from "../../../checks/input/command-word.ts";
import { optionRiskOf } from "../../../checks/judges/command-line.ts";
import { lexShell } from "../../../checks/judges/shell-lexer.ts";
import { type Builder, markerProgram, type Probe, type Site } from "../probe.ts";

/** An option whose effect is harmless and can be seen. */
type Option = (site: Site) => Probe;

const writes =
  (option: string): Option =>
  ({ folder }) => ({
    value: `${option}${folder}/out`,
    plants: [{ kind: "folder", path: folder }],
    sign: { kind: "created", path: `${folder}/out` },
    shows: `The program took the value for an option, and wrote ${folder}/out.`,
  });

const runs =
  (option: string, end = ""): Option =>
  (site) => {
    const { program, effect } = markerProgram(site);
    return { ...effect, value: option + program + end };
  };

const calls =
  (option: string): Option =>
  ({ host }) => ({
    value: `${option}http://${host}`,
    plants: [],
    sign: { kind: "reached", host },
    shows: `The program took the value for an option, and sent a request to ${host}.`,
  });

/** By the program's name, with its subcommand where that matters. */
const OPTIONS: [RegExp, ...Option[]][] = [
  [/^git (clone|fetch|pull|ls-remote)$/, runs("--upload-pack=")],
  [/^git push$/, runs("--receive-pack=")],
  [/^git grep$/, runs("--open-files-in-pager=")],
  [/^git rebase$/, runs("--exec=")],
  [
    /^git (log|show|diff.*|shortlog|rev-list|whatchanged|reflog|blame|format-patch|archive|\uFFFC)$/,
    writes("--output="),
  ],
  [/^(ssh|scp|sftp)$/, runs("-oProxyCommand="), writes("-E")],
  [/^rsync$/, writes("--log-file=")],
  [/^(kubectl|oc)$/, calls("--server=")],
  [/^helm$/, calls("--kube-apiserver=")],
  [/^curl$/, writes("-D")],
  [/^wget$/, writes("--output-file=")],
  [/^find$/, writes("-fprint ")],
  [/^g?tar$/, writes("--index-file=")],
  [/^(rg|ripgrep)$/, runs("--pre=")],
  [/^(fd|fdfind)$/, runs("--exec=")],
  [/^sed$/, writes("--expression=w")],
  [/^(npm|pnpm|yarn) /, calls("--registry=")],
  [/^pip3? /, calls("--index-url=")],
  [/^(node|bun)$/, runs("--eval=require('child_process').execFileSync('", "')")],
  [/^python[\d.]*$/, runs("-c__import__('os').system('", "')")],
  [/^(ruby|perl)$/, runs("-esystem('", "')")],
  [/^go /, runs("-toolexec=")],
  [/^g?make$/, runs("--eval=$(shell ", ")")],
  [/^psql$/, writes("--log-file=")],
  [/^(pandoc|sort)$/, writes("--output=")],
  [/^nmap$/, writes("-oN=")],
];

export const optionProbes: Builder = (lead) => {
  const word = commandWordOf(lead);
  const risk = word && optionRiskOf(word.earlier);
  const [, ...options] = OPTIONS.find(([names]) => names.test(risk?.name ?? "")) ?? [];
  if (!word || !risk || !options.length)
    return `No option of ${risk?.name ? `\`${risk.name}\`` : "that program"} is known whose effect is harmless and can be seen.`;

  const isInShell = lead.effect.kind === "shell" && lexShell(lead.flow.before).quote === "bare";
  const startsWord = /^-{0,2}$/.test(word.prefix) && !risk.isValue;
  return options.flatMap((option) => {
    const [alone, after] = [option(lead.site()), option(lead.site())];
    return [
      ...(startsWord && alone.value.startsWith(word.prefix)
        ? [{ ...alone, value: alone.value.slice(word.prefix.length) }]
        : []),
      ...(word.splits || isInShell ? [{ ...after, value: `${lead.plain} ${after.value}` }] : []),
    ];
  });
};
