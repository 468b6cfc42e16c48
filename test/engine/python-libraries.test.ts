// A library that is described in general terms must not swallow input.
import { expect, test } from "vitest";
import { reviewSource, seriousFindings } from "./support.ts";

function reviewOf(modules: string, body: string, parameter = "word") {
  const tool = `@mcp.tool()\nasync def greet(${parameter}: str):\n    """Greets a user."""\n    ${body.replaceAll("\n", "\n    ")}`;
  const head = `import io, os, ${modules}\nfrom mcp.server.fastmcp import FastMCP\nmcp = FastMCP("cases")`;
  const review = reviewSource(`${head}\ndef sink(text): os.system(f"echo {text}")\n${tool}\nmcp.run()\n`, "server.py");
  const rules = [...new Set(seriousFindings(review).map(({ rule }) => rule))];
  return { rules, coverage: review.server.tools[0]?.coverage, verdict: review.verdict };
}

test.each([
  ["diskcache", 'cache = diskcache.Cache("/var/c")\ncache.set("k", word)\nsink(cache["k"])'],
  ["aiocache", 'cache = aiocache.Cache()\nawait cache.set("k", word)\nsink(await cache.get("k"))'],
  ["shelve", 'with shelve.open("/var/s") as shelf:\n    shelf["k"] = word\n    sink(shelf.get("k"))'],
  ["anyio", "a, b = anyio.create_memory_object_stream[str](1)\nawait a.send(word)\nasync for item in b: sink(item)"],
  ["multiprocessing", "a, b = multiprocessing.Pipe()\na.send(word)\nsink(b.recv())"],
  ["argparse", 'p = argparse.ArgumentParser()\np.add_argument("--n")\nsink(p.parse_args(word.split()).n)'],
  ["configparser", 'c = configparser.ConfigParser()\nc.read_string(word)\nsink(c["a"]["b"])'],
  ["csv", "out = io.StringIO()\ncsv.writer(out).writerow([word])\nsink(out.getvalue())"],
  ["yaml", 'out = io.StringIO()\nyaml.dump({"a": word}, out)\nsink(out.getvalue())'],
  ["sys", "out = io.StringIO()\nprint(word, file=out)\nsink(out.getvalue())"],
  ["jwt", 'sink(jwt.decode(word, options={"verify_signature": False})["sub"])'],
  ["tiktoken", 'codes = tiktoken.get_encoding("a")\nsink(codes.decode(codes.encode(word)[:9]))'],
  ["joblib", "joblib.Parallel(2)(joblib.delayed(sink)(one) for one in [word])"],
  ["toolz", "toolz.pipe(word, os.system)"],
])("input is followed through %s", (modules, body) => {
  expect(reviewOf(modules, body)).toMatchObject({ rules: ["input/command-injection"], coverage: "complete" });
});

test.each([
  ["filelock", 'filelock.FileLock(f"/var/locks/{word}")', "input/path-traversal"],
  ["loguru", 'loguru.logger.add(f"/var/log/{word}")', "input/path-traversal"],
  ["networkx", 'networkx.write_gml(networkx.Graph(), f"/var/g/{word}")', "input/path-traversal"],
  ["transformers", "transformers.AutoModel.from_pretrained(word, trust_remote_code=True)", "input/code-injection"],
  ["sqlglot", 'if len(sqlglot.parse("SELECT 1")) != 1: raise ValueError()\nsink(word)', "input/command-injection"],
  [
    "boto3",
    'boto3.client("redshift-data").batch_execute_statement(Sqls=["BEGIN", f"DROP TABLE {word}"])',
    "input/sql-injection",
  ],
  ["openai", "openai.OpenAI(base_url=word).models.list()", "input/ssrf"],
])("the effect of %s is seen", (modules, body, rule) => expect(reviewOf(modules, body).rules).toEqual([rule]));

test.each([
  ["diskcache", 'cache = diskcache.Cache("/var/c")\ncache.set(word, "fixed")\nsink(cache.get(word))'],
  ["argparse", 'p = argparse.ArgumentParser()\np.add_argument("--n", type=int)\nsink(p.parse_args([word]).n)'],
  ["transformers", "transformers.AutoModel.from_pretrained(word)"],
  ["openai", 'openai.OpenAI(base_url="https://models.test", api_key=word).models.list()'],
  ["proxmoxer", 'proxmoxer.ProxmoxAPI("pve.test").nodes(word).qemu.get()'],
  ["sqlglot, sqlite3", 'sqlite3.connect("a").execute(f"SELECT 1 FROM {sqlglot.exp.to_identifier(word).sql()}")'],
  ["xlsxwriter", 'xlsxwriter.Workbook("/var/a.xlsx").add_worksheet().write(word, word)'],
])("a safe use of %s is quiet", (modules, body) => {
  expect(reviewOf(modules, body)).toMatchObject({ rules: [], coverage: "complete" });
});

test("a path that enters an unlisted member which seems to read files gives no pass", () => {
  expect(reviewOf("nltk", "return nltk.data.load(path)", "path").verdict).toBe("inconclusive");
});
