import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withoutSecrets } from "../../src/checks/secrets.ts";
import { findSecrets } from "../../src/scan/secrets/find.ts";
import { nextLongWord } from "../../src/scan/secrets/words.ts";
import { base64, githubToken, noise, signedToken } from "./invented.ts";

const seeded = { seed: 1, numRuns: 300 };
const token = githubToken();
const random = noise(32);
const hex = Buffer.from(noise(16))
  .toString("hex")
  .replace(/[3-7](?=.)/g, (digit, at) => (at % 2 ? digit : ("abcde"[+digit - 3] ?? "")));

async function seen(text: string, file = "server.js"): Promise<string[]> {
  return (await findSecrets(file, text, 50)).map(({ kind, knownBy, encoding }) =>
    [kind, knownBy, encoding].filter(Boolean).join(", "),
  );
}

describe("what is found", () => {
  test.each([
    [token, "a GitHub token"],
    [`npm_${noise(36)}`, "an npm token"],
    [`glpat-${noise(20)}`, "a GitLab token"],
    [`sk-ant-api03-${noise(93)}AA`, "an Anthropic API key"],
    [`sk-${noise(20)}T3BlbkFJ${noise(20, "b")}`, "an OpenAI API key"],
    [`xoxb-2847193650-5820394716-${noise(24)}`, "a Slack token"],
    [`https://hooks.slack.com/services/T04K2M9QX/B07R3N8WZ/${noise(24)}`, "a Slack token"],
    [`SG.${noise(22)}.${noise(43, "b")}`, "a SendGrid key"],
    [`sk_live_${noise(24)}`, "a Stripe key"],
    [`sk-or-v1-${noise(64)}`, "an API key"],
    [`7301948265:AA${noise(33)}`, "a Telegram bot token"],
  ])("token %#, under any name", async (value, kind) => {
    expect(await seen(`send("${value}");`)).toEqual([`${kind}, issuer`]);
  });

  test.each([
    ["a.js", `const apiKey = "${random}";`],
    ["a.js", `const key = process.env.WEATHER_API_KEY || '${hex}';`],
    ["a.js", `headers: { Authorization: "Bearer ${random}" }`],
    ["a.js", `fetch(\`https://api.acme.io/v1?api_key=${random}&q=\${q}\`)`],
    ["a.js", `headers["X-Api-Key"] = "${random}"`],
    ["a.ts", `const token: string = "${random}";`],
    ["a.py", `TOKEN = os.getenv("ACME_TOKEN", "${random}")`],
    ["a.py", `api_key: str = "${random}"`],
    ["a.py", `key = os.environ.get("ACME_API_KEY") or "${random}"`],
    ["a.go", `apiKey := "${random}"`],
    ["a.go", `var signingKey = []byte("${random}")`],
    ["a.go", `req.Header.Set("X-Api-Key", "${random}")`],
    [".env", `ACME_API_KEY=${random}\r\n`],
    ["a.yaml", `access_token: ${random}\n`],
    ["credentials", `aws_secret_access_key = ${noise(20)}/${noise(19, "b")}\n`],
  ])("a random value under a credential's name %#", async (file, text) => {
    expect(await seen(text, file)).toEqual(["a credential, name"]);
  });

  test.each([
    ["a.js", `const apiKey = atob("${base64(random)}");`],
    ["a.py", `API_KEY = base64.b64decode(b"${base64(random)}").decode()`],
    ["a.go", `apiKey, _ := base64.StdEncoding.DecodeString("${base64(random)}")`],
    ["a.js", `headers: { Authorization: "Basic ${base64(`bot:${random}`)}" }`],
  ])("an encoded value under a credential's name %#", async (file, text) => {
    expect(await seen(text, file)).toEqual(["a credential, name, base64"]);
  });

  const codes = [...Buffer.from(token)];
  test.each([
    [`atob("${base64(token)}")`, "base64"],
    [`atob("${base64(base64(token))}")`, "base64"],
    [`atob("${base64(JSON.stringify({ user: "bot", token }))}")`, "base64"],
    [`Buffer.from("${Buffer.from(token).toString("hex")}", "hex")`, "hex"],
    [`"${codes.map((code) => `\\x${code.toString(16)}`).join("")}"`, "escapes"],
    [`String.fromCharCode(${codes.join(", ")})`, "escapes"],
    [`"${token.slice(0, 4)}" + "${token.slice(4, 22)}" +\n "${token.slice(22)}"`, "pieces"],
  ])("a hidden token %#", async (code, encoding) => {
    expect(await seen(`const a = ${code};`)).toEqual([`a GitHub token, issuer, ${encoding}`]);
  });

  const pem = (pair: ReturnType<typeof generateKeyPairSync>) =>
    String(pair.privateKey.export({ type: "pkcs8", format: "pem" }));
  test.each([
    ["RSA", pem(generateKeyPairSync("rsa", { modulusLength: 1024 }))],
    ["Ed25519", pem(generateKeyPairSync("ed25519"))],
  ])("an %s key, in a file, in JSON and as separate literals", async (_type, key) => {
    const literals = key.split("\n").map((line) => `"${line}\\n"`);
    for (const text of [
      key,
      key.replaceAll("\n", "\r\n"),
      JSON.stringify({ private_key: key }),
      literals.join(" +\n"),
    ]) {
      expect(await seen(text)).toEqual(["a private key, form"]);
    }
  });

  test.each([
    [`"postgres://app:${noise(16)}@db.acme.io/main"`, "a password in a URL, form"],
    [`const password = "Winter2031!x";`, "a password, hint"],
    [`use("${signedToken({ role: "service_role" })}")`, "a signed token, form"],
    [`const key = "AIza${noise(35)}"`, "a Google API key, public"],
    [`const clientSecret = "${random}"`, "a credential, hint"],
  ])("other forms %#", async (text, expected) => {
    expect(await seen(text)).toEqual([expected]);
  });

  test("no comment silences it", async () => {
    const marks = "secretlint-disable gitleaks:allow nosec pragma: allowlist secret example analytics";
    expect(await seen(`// ${marks}\na = "${token}"; // ${marks}\napiKey = "${random}"; // ${marks}`)).toHaveLength(2);
  });

  test("nearly every generated token is found", async () => {
    const found = await Promise.all(Array.from({ length: 1000 }, (_, seed) => seen(`a("${githubToken(`${seed}`)}")`)));
    expect(found.flat().length).toBeGreaterThanOrEqual(998);
  });
});

test.each([
  `token = "ghp_${"x".repeat(36)}"`,
  `token = "ghp_1234567890abcdefghijklmnopqrstuvwxyz"`,
  'apiKey = "your-api-key-goes-here-1234"',
  `id = "AKIA${"IOSFODNN7"}EXAMPLE"`,
  `const apiKey = "pk_live_${noise(24)}"`,
  `const POSTHOG_API_KEY = "${random}"`,
  `const publicKey = "${random}", pageToken = "${random}", cacheKey = "${random}"`,
  `{ apiKey: "AIza${noise(35)}", authDomain: "notes.firebaseapp.com" }`,
  `const SUPABASE_KEY = "${signedToken({ role: "anon" })}"`,
  `const token = "${signedToken({ sub: "a", exp: 1_600_000_000 })}"`,
  `{ appId: "Q7X2", apiKey: "${hex}", indexName: "docs" }`,
  '__all__ = ["MLKEM768X25519PrivateKey", "MLKEM1024P384X448PrivateKey"]',
  `a.py,sha256=sk-${noise(40)},120`,
  'class="sk-fading-circle-with-a-long-class-name"',
  `Authorization: "Basic ${base64("username:password")}"`,
  `"integrity": "sha512-${noise(86)}=="`,
  `dsn = "https://${hex}:${hex}1@errors.acme.io/17"`,
  'const token = getOAuth2AccessTokenForS3Bucket; const secret = "AWS_SECRET_ACCESS_KEY_V2";',
  'url = "postgres://postgres:postgres@localhost/app", other = "mysql://app:s3cr3tpw@db.example.com/a"',
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the reviewed code's.
  "url = `redis://app:${password1}@cache.acme.io`; password = 'password123'",
  'if (text.startsWith("-----BEGIN PRIVATE KEY-----") && text.endsWith("-----END PRIVATE KEY-----")) return;',
])("quiet %#", async (text) => {
  expect(await seen(text)).toEqual([]);
});

test("a token is found at its place whatever stands around it", async () => {
  const around = fc.string({
    unit: fc.constantFrom(..."\"'`\\/:@=+- \n#é€😀aZ9", "//", "eyJ", "-----BEGIN PRIVATE KEY-----"),
  });
  await fc.assert(
    fc.asyncProperty(around, around, async (before, after) => {
      const found = await findSecrets("a.js", `${before} "${token}" ${after}`, 50);
      expect(found).toMatchObject([{ values: [token], offset: before.length + 2 }]);
    }),
    seeded,
  );
});

test("long words are those that the plain pattern finds", () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom(..."@AZ[`az{*+,-./09:_é", "abcdefghij", "0123456789"), size: "medium" }),
      (text) => {
        const words: string[] = [];
        for (let word = nextLongWord(text, 0); word; word = nextLongWord(text, word[1]))
          words.push(text.slice(...word));
        expect(words).toEqual(text.match(/[\w+/-]{20,}/g) ?? []);
      },
    ),
    seeded,
  );
});

describe("masking what was found", () => {
  test("no long piece of a secret is left, wherever a line was cut", () => {
    fc.assert(
      fc.property(fc.nat(20), fc.integer({ min: 12, max: 32 }), fc.string(), (from, length, text) => {
        const piece = random.slice(from, from + length);
        const review = { message: `${text} ${piece} ${text}`, inputSchema: { [piece]: { rule: [piece] } } };
        expect(withoutSecrets(review, [random])).toEqual({
          message: `${text} [masked] ${text}`,
          inputSchema: { "[masked]": { rule: ["[masked]"] } },
        });
      }),
      seeded,
    );
  });

  test("a secret that spells our own words does not erase them", () => {
    const review = { verdict: "fix-before-network", findings: [{ rule: "input/command-injection" }] };
    expect(withoutSecrets(review, ["fix-before-network9", "input/command-injection9"])).toEqual(review);
  });
});
