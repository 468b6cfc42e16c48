// What well-known programs and libraries need, which the server's own code does not show.
export interface Habit {
  /** Tried on the name of each program and library that the server uses. */
  of: RegExp;
  variables?: string[];
  read?: string[];
  hosts?: string[];
}

const ANYWHERE = ["*"];
const DESKTOP = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"];

export const HABITS: Habit[] = [
  { of: /^(git|simple-git)$/, variables: ["GIT_*", "SSH_AUTH_SOCK"], read: ["~/.gitconfig", "~/.config/git"] },
  { of: /^(ssh2?|scp|sftp|rsync|paramiko|asyncssh)$/, variables: ["SSH_AUTH_SOCK"] },
  { of: /^(open|xdg-open|webbrowser|keyring|keytar)$/, variables: [...DESKTOP, "BROWSER", "DBUS_SESSION_BUS_ADDRESS"] },
  { of: /^gh$/, variables: ["GH_*", "GITHUB_TOKEN"], read: ["~/.config/gh"], hosts: ["github.com", "*.github.com"] },
  { of: /^(kubectl|helm|@?kubernetes\b|k8s\.io\/)/, variables: ["KUBECONFIG"], read: ["~/.kube"], hosts: ANYWHERE },
  { of: /^docker(ode)?$/, variables: ["DOCKER_*"] },
  {
    of: /^(aws$|aws-sdk$|@aws-sdk\/|(aio)?boto|github\.com\/aws\/)/,
    variables: ["AWS_*"],
    read: ["~/.aws"],
    hosts: ["*.amazonaws.com"],
  },
  {
    of: /^(gcloud$|google|@google(-cloud)?\/|cloud\.google\.com\/)/,
    variables: ["GOOGLE_*", "GEMINI_API_KEY", "CLOUDSDK_*"],
    read: ["~/.config/gcloud"],
    hosts: ["*.googleapis.com", "accounts.google.com"],
  },
  { of: /^(az$|@?azure\b|github\.com\/Azure\/)/, variables: ["AZURE_*"], read: ["~/.azure"], hosts: ANYWHERE },
  { of: /^openai\b/, variables: ["OPENAI_*"], hosts: ["api.openai.com"] },
  { of: /^(anthropic\b|@anthropic-ai\/sdk)/, variables: ["ANTHROPIC_*"], hosts: ["api.anthropic.com"] },
  { of: /^@?octokit\b/, hosts: ["api.github.com"] },
  { of: /^(pg$|postgres$|psql$|psycopg|asyncpg)/, variables: ["PG*"] },
  {
    of: /^(@?playwright|patchright|puppeteer)/,
    variables: ["PLAYWRIGHT_*", "PUPPETEER_*", ...DESKTOP],
    read: ["~/.cache/ms-playwright", "~/.cache/puppeteer"],
  },
  { of: /^(curl|wget|npm|npx|pip3?|uvx?|yt-dlp)$/, hosts: ANYWHERE },
];
