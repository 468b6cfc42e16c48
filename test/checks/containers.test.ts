import fc from "fast-check";
import { expect, test } from "vitest";
import { containerFacts } from "../../src/checks/privilege/containers.ts";
import { emptyScan } from "../../src/model/scan.ts";

const factsOf = (text: string, file = "Dockerfile") =>
  containerFacts({ ...emptyScan(), containers: [{ file, text }] }).map(
    ({ kind, location }) => `${kind} ${location.line}`,
  );

test.each<[string, string, string[]]>([
  ["no user", "FROM node:22\nCMD node .", ["root 1"]],
  ["a user", "FROM node:22\nUSER node", ["user 2"]],
  ["a user whose name starts with root", "FROM node:22\nUSER rootless", ["user 2"]],
  ["back to root", "FROM node:22\nUSER node\nuser 0:0", ["root 3"]],
  [
    "a user in the build stage only",
    "FROM node:22 AS build\nUSER node\nFROM --platform=linux/amd64 node:22",
    ["root 3"],
  ],
  ["a user from an earlier stage", "FROM node:22 as base\nUSER node\nFROM base", ["user 2"]],
  ["an image without root", "FROM gcr.io/distroless/static:nonroot", ["user 1"]],
  ["a comment", "FROM node:22\n# USER node", ["root 1"]],
  ["a continued line", "FROM node:22\nRUN echo \\\n  user node", ["root 1"]],
  ["a long continued line", `FROM node:22\nRUN echo ${"x".repeat(300)} \\\n  user node`, ["root 1"]],
  ["a mark and Windows line ends", "\uFEFFFROM node:22\r\nUSER node\r\n", ["user 2"]],
  ["nothing", "", []],
])("a Dockerfile with %s", (_, text, facts) => {
  expect(factsOf(text)).toEqual(facts);
});

test("only the service that is built from the package counts", () => {
  const compose =
    "services:\n  db:\n    image: x\n    privileged: true\n  mcp:\n    build: .\n    volumes:\n      - /var/run/docker.sock:/var/run/docker.sock\n      # - /:/host\n";
  expect(factsOf(compose, "compose.yaml")).toEqual(["privileged 8"]);
});

test.each(["Dockerfile.dev", "test/Dockerfile", ".devcontainer/Dockerfile"])("%s is not how it is run", (file) => {
  expect(factsOf("FROM node:22", file)).toEqual([]);
});

test("whatever comes before, the last USER decides", () => {
  const line = fc.oneof(fc.string(), fc.constantFrom("FROM a AS b", "FROM b", "USER root", "USER x", "RUN a \\", ""));
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      expect(factsOf([...lines, "RUN true", "USER 1000"].join("\n"))).toEqual([`user ${lines.length + 2}`]);
    }),
    { seed: 20_260_101 },
  );
});
