import { expect, onTestFinished, test } from "vitest";
import { Analyser } from "../../src/isolation/analyser.ts";
import { folderWith, packageAt } from "../sources/support.ts";
import { python } from "./servers.ts";

test("a file that fills the WebAssembly parser's memory is left out, and the rest is analysed", async () => {
  // 34 MB in place of 2 GB, so that a small file is enough.
  const analyser = new Analyser({ tuning: ["--wasm-max-mem-pages=544"] });
  onTestFinished(() => analyser.close());
  const root = folderWith({ ...python("import large"), "large.py": `x = [${"1,".repeat(400_000)}]` });
  const outcome = await analyser.analyse({
    package: await packageAt(root),
    launch: { env: {}, args: [] },
    unparseable: [],
  });
  expect(outcome).toMatchObject({
    unparseable: ["large.py"],
    analysis: { servers: [{ tools: [{ name: "greet" }], blindSpots: [{ what: "large.py" }] }] },
  });
});
