/** What an option of the caller's can do to a program. */
export interface RiskyProgram {
  names: RegExp;
  /** Tried on the subcommand. Without it, the danger holds for all of them. */
  subcommands?: RegExp;
  danger: string;
  /** Options that take no value, so that the next word is positional. Any other option is taken to have one. */
  switches?: RegExp;
  /** Options are read only up to this many operands. */
  operands?: number;
  /** What follows this option's value belongs to another program. */
  lastOption?: RegExp;
  /** It refuses to run with options alone. */
  needsOperand?: true;
  /** Its dangerous options take their value after `=` or as the next word, never joined on as in `-ofile`. */
  needsEquals?: true;
}

const GIT_SWITCHES =
  /^(-[pqvzwrfau]|--(oneline|stat|numstat|shortstat|name-only|name-status|cached|staged|all|graph|patch|follow|reverse|decorate|color|quiet|verbose|force|force-with-lease|tags|prune|rebase|ff-only|bare|mirror|recursive|recurse-submodules|single-branch|set-upstream|delete|heads|porcelain|progress|dry-run|merges|first-parent|raw))$/;
const git = (subcommands: RegExp, danger: string): RiskyProgram => ({
  names: /^git$/,
  subcommands,
  danger,
  switches: GIT_SWITCHES,
});

export const RISKY_PROGRAMS: RiskyProgram[] = [
  {
    ...git(
      /^(log|show|diff|diff-tree|diff-index|shortlog|rev-list|whatchanged|reflog|blame|format-patch|archive)$/,
      "`--output=FILE` overwrites any file",
    ),
    needsEquals: true,
  },
  git(/^clone$/, "`--upload-pack` runs any command"),
  {
    ...git(/^(fetch|pull|push|ls-remote)$/, "`--upload-pack` or `--receive-pack` runs any command"),
    needsEquals: true,
  },
  git(/^(grep|rebase|difftool|filter-branch|)$/, "an option such as `--exec` or `-c` runs any command"),
  {
    names: /^ssh$/,
    danger: "`-oProxyCommand=…` runs any command",
    switches: /^-[46AaCfGgKkMNnqsTtVvXxYy]+$/,
    operands: 2,
  },
  { names: /^(scp|sftp)$/, danger: "`-oProxyCommand=…` runs any command", switches: /^-[346BCpqrv]+$/ },
  { names: /^rsync$/, danger: "`--rsh=…` runs any command", switches: /^(-[avzrPhq]+|--(delete|progress))$/ },
  {
    names: /^(kubectl|oc)$/,
    danger: "`--server=…` sends the cluster's credentials to any host",
    switches: /^(-[Aitw]+|--(all|all-namespaces|force|watch|previous|show-labels|overwrite|recursive|timestamps))$/,
  },
  {
    names: /^helm$/,
    danger: "`--post-renderer` runs any program",
    switches: /^--(install|wait|atomic|create-namespace|debug)$/,
  },
  {
    names: /^curl$/,
    danger: "`-o` or `-K` writes or reads any file",
    switches: /^(-[sSLfkiIvgO]+|--(silent|show-error|location|fail|fail-with-body|insecure|compressed|include|head))$/,
  },
  { names: /^wget$/, danger: "`--use-askpass` runs any program", switches: /^(-[qcr]+|-qO-|--quiet)$/ },
  { names: /^find$/, danger: "`-delete` or `-exec` removes files or runs any command", switches: /^-[HLP]$/ },
  {
    names: /^(tar|gtar)$/,
    danger: "`--to-command` or `--checkpoint-action` runs any command",
    switches: /^-[cxtzjJv]+$/,
  },
  { names: /^zip$/, danger: "`--unzip-command` runs any command", switches: /^-[rqj9]+$/ },
  {
    names: /^(rg|ripgrep)$/,
    danger: "`--pre=…` runs any program",
    needsEquals: true,
    switches:
      /^(-[inlwFSsuvHcUP]+|--(json|hidden|files|line-number|ignore-case|smart-case|fixed-strings|files-with-matches|column|vimgrep|count))$/,
  },
  { names: /^(fd|fdfind)$/, danger: "`--exec` runs any program", switches: /^(-[HIigaF]+|--(hidden|glob))$/ },
  { names: /^(sed|awk|gawk)$/, danger: "a script given as an option runs any command", switches: /^-[nEri]$/ },
  {
    names: /^(docker|podman)$/,
    subcommands: /^(run|create)$/,
    danger: "`--volume` or `--privileged` opens the host",
    switches: /^(-[dit]+|--rm)$/,
    operands: 2,
    needsOperand: true,
  },
  {
    names: /^(npm|pnpm|yarn|pip3?)$/,
    subcommands: /^(install|i|add|view|info|publish|download)$/,
    danger: "an option swaps the registry for any host",
    switches: /^(-[gDU]|--(json|save|save-dev|global|upgrade))$/,
  },
  {
    names: /^(node|bun|python[\d.]*|ruby|perl|php|sh|bash|zsh|osascript|npx)$/,
    danger: "an option such as `--eval` or `-c` runs any code",
    switches: /^(-[uy]|--yes)$/,
    lastOption: /^-m$/,
    operands: 1,
  },
  {
    names: /^go$/,
    subcommands: /^(build|test|run|vet|list|get|install|generate)$/,
    danger: "`-toolexec` runs any program",
    needsEquals: true,
    switches: /^-(v|x|u|e|race|json|cover|deps)$/,
  },
  { names: /^(make|gmake)$/, danger: "`--eval` runs any command" },
  { names: /^(psql|mysql|sqlite3)$/, danger: "an option runs any statement or shell command" },
  {
    names: /^(yt-dlp|youtube-dl)$/,
    danger: "`--exec` runs any command",
    switches: /^(-[jJxq]|--(dump-json|skip-download))$/,
  },
  { names: /^pandoc$/, danger: "`--lua-filter` runs any script", switches: /^(-s|--standalone|--toc)$/ },
  {
    names: /^nmap$/,
    danger: "`--script` runs any script and `-oN` writes any file",
    switches: /^-(s[A-Za-z]|Pn|[AOFvn]|T\d)$/,
  },
  {
    names: /^dbt$/,
    danger: "`--project-dir` or `--profiles-dir` runs another project, or sends data elsewhere",
    needsEquals: true,
  },
  {
    names: /^ansible(-playbook)?$/,
    danger: "`--ssh-common-args` or `-e` runs any command",
    switches: /^(-v+|--(check|diff))$/,
  },
  { names: /^aws$/, danger: "`--endpoint-url` sends signed requests to any host", needsEquals: true },
  { names: /^hg$/, danger: "`--config=alias…` runs any command" },
];

export type Language = "shell" | "code" | "sql";

/** A program, and the option whose value it runs. */
export const INTERPRETERS: [names: RegExp, option: RegExp, language: Language][] = [
  [/^(sh|bash|zsh|dash|ash|ksh|fish|su)$/, /^-[a-z]*c$/, "shell"],
  [/^(script|runuser|flock|npx|npm|nix-shell)$/, /^(-c|--call|--command|--run)$/, "shell"],
  [/^cmd$/, /^\/[ck]$/i, "shell"],
  [/^(powershell|pwsh)$/, /^-(c|command)$/i, "shell"],
  [/^(node|bun|deno|tsx|ts-node)$/, /^(-[ep]|--eval|--print|eval)$/, "code"],
  [/^python[\d.]*$/, /^-c$/, "code"],
  [/^(ruby|perl|osascript|lua|rscript)$/, /^-[eE]$/, "code"],
  [/^php$/, /^-r$/, "code"],
  [/^(mongo|mongosh)$/, /^--eval$/, "code"],
  [/^(psql|duckdb)$/, /^(-c|--command)$/, "sql"],
  [/^(mysql|mariadb)$/, /^(-e|--execute)$/, "sql"],
];

/** Programs that only start the next word. */
export const WRAPPERS = /^(sudo|doas|env|nohup|nice|time|timeout|xcrun|exec|command|stdbuf)$/;

/** Options with which a coding agent runs commands on the host, and asks nothing. */
export const UNATTENDED_AGENT =
  /(?<=\s)--(dangerously-(skip-permissions|bypass-approvals-and-sandbox)|yolo|permission-mode[ =]bypassPermissions)(?=\s|$)/;
