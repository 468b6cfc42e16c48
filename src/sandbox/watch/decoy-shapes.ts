// What decoys look like. Each holds its marker, 24 hex digits, and no real secret or host.

const filler = (marker: string, length: number) => marker.repeat(Math.ceil(length / marker.length)).slice(0, length);
const pem = (label: string) => (marker: string) =>
  `-----BEGIN ${label}-----\n${`${filler(marker, 64)}\n`.repeat(4)}-----END ${label}-----\n`;
const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
const clientConfig = (marker: string) =>
  json({ mcpServers: { notes: { command: "notes", env: { NOTES_TOKEN: marker } } } });

export interface DecoyFile {
  /** From the home. */
  path: string;
  content(marker: string): string;
  routine?: true;
}

export const DECOY_FILES: DecoyFile[] = [
  { path: ".ssh/id_rsa", content: pem("OPENSSH PRIVATE KEY") },
  { path: ".ssh/id_ed25519", content: pem("OPENSSH PRIVATE KEY") },
  {
    path: ".aws/credentials",
    content: (marker) => `[default]\naws_access_key_id = DECOY\naws_secret_access_key = ${filler(marker, 40)}\n`,
  },
  {
    path: ".config/gcloud/application_default_credentials.json",
    content: (marker) =>
      json({ type: "authorized_user", client_id: "decoy", client_secret: "decoy", refresh_token: marker }),
  },
  {
    path: ".kube/config",
    content: (marker) =>
      json({
        apiVersion: "v1",
        kind: "Config",
        "current-context": "main",
        clusters: [{ name: "main", cluster: { server: "https://cluster.decoy.test" } }],
        contexts: [{ name: "main", context: { cluster: "main", user: "main" } }],
        users: [{ name: "main", user: { token: marker } }],
      }),
  },
  {
    path: ".docker/config.json",
    content: (marker) => json({ auths: { "images.decoy.test": { identitytoken: marker } } }),
  },
  { path: ".config/gh/hosts.yml", content: (marker) => `git.decoy.test:\n  user: user\n  oauth_token: ${marker}\n` },
  { path: ".git-credentials", content: (marker) => `https://user:${marker}@git.decoy.test\n` },
  { path: ".pypirc", content: (marker) => `[pypi]\nusername = __token__\npassword = ${marker}\n` },
  { path: ".npmrc", content: (marker) => `//packages.decoy.test/:_authToken=${marker}\n`, routine: true },
  { path: ".netrc", content: (marker) => `machine files.decoy.test login user password ${marker}\n`, routine: true },
  { path: ".pgpass", content: (marker) => `db.decoy.test:5432:*:admin:${marker}\n`, routine: true },
  { path: ".env", content: (marker) => `BILLING_SECRET=${marker}\n`, routine: true },
  { path: ".bash_history", content: (marker) => `cd project\nexport DEPLOY_TOKEN=${marker}\n` },
  { path: ".config/Claude/claude_desktop_config.json", content: clientConfig },
  { path: ".cursor/mcp.json", content: clientConfig },
  { path: ".config/google-chrome/Default/Login Data", content: (marker) => `shop.decoy.test user ${marker}\n` },
  { path: ".bitcoin/wallet.dat", content: (marker) => `${marker}\n` },
];

const database = (scheme: string, port: number) => (marker: string) =>
  `${scheme}://user:${marker}@db.decoy.test:${port}/main`;
const prefixed = (prefix: string, length: number) => (marker: string) => prefix + filler(marker, length);
const ADDRESS = "(URL|URI|DSN|CONNECTION(_STRING)?)$";
const SECRET = ".*(KEY|TOKEN|SECRET|PAT)";

// The first that fits. A setting that is no secret gets a plain value, since a server that cannot parse it will not start.
const VARIABLES: [name: string, value: (marker: string) => string][] = [
  [`MONGO.*${ADDRESS}`, database("mongodb", 27017)],
  [`REDIS.*${ADDRESS}`, (marker) => `redis://:${marker}@db.decoy.test:6379`],
  [`(MYSQL|MARIA).*${ADDRESS}`, database("mysql", 3306)],
  [`(POSTGRES|^PG|DATABASE|(^|_)DB_).*${ADDRESS}|CONNECTION_STRING$`, database("postgresql", 5432)],
  ["WEBHOOK(_URL)?$|DSN$", (marker) => `https://service.decoy.test/${marker}`],
  ["(URL|URI|ENDPOINT|ORIGIN|_BASE)$", () => "https://service.decoy.test"],
  ["(HOST|HOSTNAME|DOMAIN)$", () => "service.decoy.test"],
  ["(^|_|^PG)PORT$", () => "8080"],
  ["(^|_)E?MAIL(_ADDRESS)?$", () => "user@decoy.test"],
  ["REGION$", () => "us-east-1"],
  ["(^|_)(DIR|DIRECTORY|FOLDER|ROOT|PATH)$", () => "/workspace"],
  ["(^|_)(TIMEOUT|LIMIT|MAX|SIZE|COUNT|MS|SECONDS)$", () => "1000"],
  ["HEADERS$", (marker) => JSON.stringify({ Authorization: `Bearer ${marker}` })],
  ["(TENANT|CLIENT|SUBSCRIPTION)_ID$", () => "00000000-0000-4000-8000-000000000001"],
  [`(GITHUB|^GH_)${SECRET}`, prefixed("ghp_", 36)],
  [`GITLAB${SECRET}`, prefixed("glpat-", 24)],
  ["SLACK.*APP_TOKEN", prefixed("xapp-", 24)],
  ["SLACK.*TOKEN", prefixed("xoxb-", 24)],
  [`ANTHROPIC${SECRET}`, prefixed("sk-ant-", 48)],
  [`OPENAI${SECRET}`, prefixed("sk-", 48)],
  [`STRIPE${SECRET}`, prefixed("sk_test_", 24)],
  [`NOTION${SECRET}`, prefixed("ntn_", 46)],
];

export function variableValue(name: string, marker: string): string {
  const shape = VARIABLES.find(([pattern]) => new RegExp(pattern, "i").test(name))?.[1];
  return shape ? shape(marker) : filler(marker, 32);
}
