import fc from "fast-check";
import { expect, test } from "vitest";
import { maskSecrets } from "../../src/checks/secrets.ts";

const seeded = { seed: 1, numRuns: 200 };

test.each([
  ["postgres://app:hunter2@db/main", "postgres://app:[masked]@db/main"],
  ["Authorization: Bearer abc123def456", "Authorization: Bearer [masked]"],
  ['const password = "hunter";', 'const password = "[masked]";'],
  ['process.env.API_KEY || "k3y-value"', 'process.env.API_KEY || "[masked]"'],
  ["DB_PASSWORD=swordfish", "DB_PASSWORD=[masked]"],
  ["--api-key 0a1b2c3d4e", "--api-key [masked]"],
  ["https://example.com/?access_token=0a1b2c3d4e&b=1", "https://example.com/?access_token=[masked]&b=1"],
  [`-----BEGIN PRIVATE KEY-----\n${"QUJD".repeat(8)}\n-----END`, "-----BEGIN PRIVATE KEY-----[masked]-----END"],
])("masks %s", (text, expected) => {
  expect(maskSecrets(text)).toBe(expected);
});

test.each([
  "const token = config.oauth2.token;",
  "Uses Bearer authentication. The password: required for login.",
  'key: "description", pageToken: "abc123def456", token: "string"',
  'password: "The password of the user"',
  "apiKey = process.env.API_KEY",
  "http://localhost:3000/a@b task-management-and-planning-2024",
  "postgres://user:<password>@host",
])("leaves alone %s", (text) => {
  expect(maskSecrets(text)).toBe(text);
});

test("a token is masked whatever stands around it, and masking twice changes nothing", () => {
  fc.assert(
    fc.property(
      fc.string(),
      fc.stringMatching(/^(ghp_|glpat-|xoxb-)[A-Za-z0-9]{36}$/),
      fc.string(),
      (before, token, after) => {
        const masked = maskSecrets(`${before} ${token} ${after}`);
        expect(masked).not.toContain(token);
        expect(maskSecrets(masked)).toBe(masked);
      },
    ),
    seeded,
  );
});

test("plain words are never changed", () => {
  const words = fc.array(
    fc.constantFrom("the", "token", "key:", "password", "Bearer", "secret", "is", "required", "authentication"),
  );
  fc.assert(
    fc.property(words, (list) => maskSecrets(list.join(" ")) === list.join(" ")),
    seeded,
  );
});
