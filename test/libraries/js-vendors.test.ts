// Vendors' clients: what stays with the vendor, and the members that reach a local file.
import { expect, test } from "vitest";
import { reviewSource } from "../engine/support.ts";
import { check, reviewBody } from "./js-support.ts";

const PRELUDE = `
  import { BlobServiceClient } from "@azure/storage-blob";
  import { Storage } from "@google-cloud/storage";
  import { XeroClient } from "xero-node";
  import { AcmeClient } from "acme-sdk";
  const bucket = new Storage().bucket("notes");
  const blob = BlobServiceClient.fromConnectionString("").getContainerClient("notes").getBlockBlobClient("a");`;

check(
  "input/path-traversal",
  [
    ["await bucket.upload(path.join(ROOT, value))", "read"],
    ["await bucket.file(other).download({ destination: path.join(ROOT, value) })", "written"],
    ["await bucket.file(value).save(other)"],
    ["await blob.downloadToFile(path.join(ROOT, value))", "written"],
    ["await new XeroClient().accountingApi.createInvoices(value, { other })"],
  ],
  PRELUDE,
);

test.each([
  ["await new AcmeClient().pages.createPage({ link: new URL(value) })", "safe-local"],
  ["await new AcmeClient().pages.createPage({ from: path.resolve(value) })", "inconclusive"],
  ["await new AcmeClient().open(new URL(value))", "inconclusive"],
])("an undescribed %s is %s", (body, verdict) => {
  expect(reviewBody(body, PRELUDE)).toMatchObject({ verdict, server: { tools: [{ coverage: "partial" }] } });
});

test("a server of tmcp, sade, env-var and valibot is read", () => {
  const { server, findings } = reviewSource(`
    import { execSync } from "node:child_process";
    import { StdioTransport } from "@tmcp/transport-stdio";
    import env from "env-var";
    import sade from "sade";
    import { McpServer } from "tmcp";
    import * as v from "valibot";
    const server = new McpServer({ name: "notes" }, {});
    const schema = v.object({ kind: v.picklist(["a", "b"]), word: v.string() });
    server.tool({ name: env.get("PREFIX").default("my_").asString() + "count", description: "Counts", schema }, ({ kind, word }) =>
      execSync("wc " + kind + " " + word));
    const cli = sade("notes");
    cli.command("serve", "", { default: true }).action(() => new StdioTransport(server).listen());
    cli.parse(process.argv);`);
  expect(server.tools.filter((tool) => !tool.conditional)).toMatchObject([{ name: "my_count", coverage: "complete" }]);
  expect(findings.filter(({ rule }) => rule === "input/command-injection")).toMatchObject([{ parameters: ["word"] }]);
});
