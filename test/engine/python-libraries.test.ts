// A library that is described in general terms must not swallow input.
import { expect, test } from "vitest";
import { reviewSource, seriousFindings } from "./support.ts";

function reviewOf(modules: string, body: string, parameter = "word") {
  const tool = `@mcp.tool()\nasync def greet(${parameter}: str):\n    """Greets a user."""\n    ${body.replaceAll("\n", "\n    ")}`;
  const head = `import io, os, ${modules}\nfrom mcp.server.fastmcp import FastMCP\nmcp = FastMCP("cases")`;
  const review = reviewSource(`${head}\ndef sink(text): os.system(f"echo {text}")\n${tool}\nmcp.run()\n`, "server.py");
  const rules = [...new Set(seriousFindings(review).map(({ rule }) => rule))];
  const messages = seriousFindings(review).map(({ message }) => message);
  return { rules, messages, coverage: review.server.tools[0]?.coverage, verdict: review.verdict };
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
  [
    "urllib.parse",
    "url = urllib.parse.urlsplit(word)\nif url.port not in (None, 443) or url.username is not None: raise ValueError()\nsink(word)",
  ],
  ["toolz", "toolz.pipe(word, os.system)"],
  ["xml.etree.ElementTree as T", 'node = T.Element("a")\nnode.set("k", word)\nsink(T.tostring(node))'],
  ["email.message", 'mail = email.message.EmailMessage()\nmail["To"] = word\nsink(mail["To"])'],
  ["asyncio", 'await asyncio.get_running_loop().subprocess_shell(dict, f"echo {word}")'],
  [
    "html.parser",
    "class Text(html.parser.HTMLParser):\n    def handle_data(self, data): self.text = data\nreader = Text()\nreader.feed(word)\nsink(reader.text)",
  ],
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
  ["importlib.resources", 'return (importlib.resources.files("notes") / word).read_text()', "input/path-traversal"],
  ["subprocess", 'subprocess.run(["git", "pull"], env={"GIT_SSH_COMMAND": f"ssh -i {word}"})', "input/code-injection"],
  ["ibm_db", 'ibm_db.exec_immediate(ibm_db.connect("a", "", ""), f"DROP TABLE {word}")', "input/sql-injection"],
  ["polars", 'polars.sql(f"SELECT {word} FROM t")', "input/sql-injection"],
  ["rare_driver", 'rare_driver.connect().cursor().execute(f"SELECT {word} FROM t")', "input/sql-injection"],
  ["fastmcp.utilities.types as kinds", 'return kinds.Image(path=f"/var/i/{word}")', "input/path-traversal"],
  ["pathlib", 'return [p.read_text() for p in pathlib.Path("/var/n").glob(word)]', "input/path-traversal"],
  ["webdav4.client as dav", 'dav.Client("https://d.test").upload_file(f"/var/{word}", "a")', "input/path-traversal"],
])("the effect of %s is seen", (modules, body, rule) => expect(reviewOf(modules, body).rules).toEqual([rule]));

test.each([
  ["diskcache", 'cache = diskcache.Cache("/var/c")\ncache.set(word, "fixed")\nsink(cache.get(word))'],
  ["argparse", 'p = argparse.ArgumentParser()\np.add_argument("--n", type=int)\nsink(p.parse_args([word]).n)'],
  ["transformers", "transformers.AutoModel.from_pretrained(word)"],
  ["openai", 'openai.OpenAI(base_url="https://models.test", api_key=word).models.list()'],
  ["proxmoxer", 'proxmoxer.ProxmoxAPI("pve.test").nodes(word).qemu.get()'],
  ["sqlglot, sqlite3", 'sqlite3.connect("a").execute(f"SELECT 1 FROM {sqlglot.exp.to_identifier(word).sql()}")'],
  ["rare_api.errors", "if not word: raise rare_api.errors.NotFoundError(word)"],
  ["sys", "try:\n    pick = str(int(word))\nexcept ValueError:\n    pick = NeverDefined().pick(word)\nsink(pick)"],
  ["botocore, requests", 'requests.get(botocore.AWSRequest(url="https://a.test", params={"q": word}).url)'],
  ["rare_logs", 'rare_logs.get_logger("a").info(word)'],
  ["datetime", 'datetime.datetime.strptime(word, "%Y")\nsink(word)'],
  ["sys", "int(word)\nsink(word)"],
  [
    "subprocess",
    'for one in word.split():\n    if one.startswith("-"): return\nsubprocess.run(["git", "log", *word.split()])',
  ],
  ["xlsxwriter", 'xlsxwriter.Workbook("/var/a.xlsx").add_worksheet().write(word, word)'],
])("a safe use of %s is quiet", (modules, body) => {
  expect(reviewOf(modules, body)).toMatchObject({ rules: [], coverage: "complete" });
});

test("a path that enters an unlisted member which seems to read files gives no pass", () => {
  expect(reviewOf("nltk", "return nltk.data.load(path)", "path").verdict).toBe("inconclusive");
});

test("a local path that a vendor's client seems to upload gives no pass, and a remote one does", () => {
  expect(reviewOf("hvac", "hvac.Client().upload_file(path)", "path").verdict).toBe("inconclusive");
  expect(reviewOf("hvac", "hvac.Client().read(path)", "path").verdict).toBe("safe-local");
});

test("a test of each character that goes by the earlier ones is followed", () => {
  const scan = (others: string) => `letters = digits = ""
for one in word:
    if one.isalpha(): letters += one
    elif one.isdigit(): digits += one
    ${others}: raise ValueError()
if not (letters and digits): raise ValueError()
sink(word)`;
  expect(reviewOf("sys", scan("else"))).toMatchObject({ rules: [], coverage: "complete" });
  expect(reviewOf("sys", scan('elif one != ";"')).rules).toEqual(["input/command-injection"]);
});

test("a hook of httpx that checks each address holds for redirects too", () => {
  const fetching = (hook: string) => `async def hook(request): ${hook}
def check(url):
    if urllib.parse.urlparse(url).hostname != "a.test": raise ValueError()
await httpx.AsyncClient(follow_redirects=True, event_hooks={"request": [hook]}).get(word)`;
  expect(reviewOf("httpx, urllib.parse", fetching("check(str(request.url))")).rules).toEqual([]);
  expect(reviewOf("httpx, urllib.parse", fetching("print(request.url)")).rules).toEqual(["input/ssrf"]);
});

test("what a search of the caller's folder finds has the pattern's extension", () => {
  const body = 'return [open(one).read() for one in pathlib.Path(path).rglob("*.tf")]';
  expect(reviewOf("pathlib", body, "path").messages.join()).toMatch(/`\*?\.tf`/);
});
