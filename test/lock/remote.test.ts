import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { listen } from "../sources/support.ts";
import { Project } from "./project.ts";

const HEADER = ["--header", "Authorization: Bearer made-up"];

async function remoteServer() {
  const tokens = new Set();
  const { url } = await listen(async (request, response) => {
    tokens.add(request.headers.authorization);
    const { id, method } = JSON.parse((await text(request)) || "{}");
    const result = method === "initialize" ? { capabilities: { tools: {} } } : { tools: [{ name: "status" }] };
    response.writeHead(id ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify({ id, result }));
  });
  return { url, hasToken: () => tokens.has("Bearer made-up") };
}

test("a header goes to one remote server only, whatever else is compared with it", async () => {
  const project = new Project().server("notes", 'tool("hello", "Says hello", {}, () => "hello");');
  const [own, other] = [await remoteServer(), await remoteServer()];
  await project.run("lock", "notes", "--no-live");
  await project.run("lock", own.url, "--name", "own");
  const { code, diff } = await project.json("verify", ...HEADER);
  expect([code, diff.servers.length, own.hasToken()]).toEqual([0, 2, true]);

  await project.run("lock", other.url, "--name", "other");
  for (const argv of [["verify"], ["diff", own.url, other.url]])
    expect(await project.run(...argv, ...HEADER)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("one origin"),
    });
  expect((await project.json("verify", "--name", "own", ...HEADER)).code).toBe(0);
  expect(other.hasToken()).toBe(false);
});
