// What Python's libraries do with an argument, one call or one check at a time.
import { describe, expect, test } from "vitest";
import { fixFor } from "../../src/checks/fixes.ts";
import { PackageFiles } from "../../src/languages/package-files.ts";
import { nativesFor } from "../../src/languages/python/natives/index.ts";
import libraries from "../../src/libraries/python/others.ts";
import { emptyServerMap } from "../../src/model/server-map.ts";
import { reviewSource, seriousFindings } from "../engine/support.ts";

const HEAD = `
import ast, asyncio, base64, glob, io, ipaddress, os, pickle, re, shlex, shutil, socket, sqlite3, subprocess, sys
import tempfile, urllib.request, uuid, zipfile
from pathlib import Path
from urllib.parse import quote, urljoin, urlparse
from mcp.server.fastmcp import FastMCP
BASE = os.environ.get("NOTES", "/notes")
ROOT = Path(BASE).resolve()
mcp = FastMCP("calls")
def refuse():
    raise ValueError("Refused")
@mcp.tool()
async def note(value: str, other: str) -> str:
    """Shows a note."""
`;

/** Lines of a tool's body, parted by ` ;; `, and a piece of the one finding that it gets; nothing where it is safe. */
type Row = [body: string, says?: string];

function check(rule: string, rows: Row[]): void {
  describe(rule, () => {
    test.each(rows.map(([body, says]) => [body, says] as const))("%s", (body, says) => {
      const lines = body.split(" ;; ").map((line) => `    ${line}\n`);
      const review = reviewSource(`${HEAD}${lines.join("")}    return ""\nmcp.run()\n`, "server.py");
      expect(review.server.tools).toMatchObject([{ coverage: "complete" }]);
      const found = seriousFindings(review).map((finding) => `${finding.rule}: ${finding.message}`);
      expect(found).toEqual(says ? [expect.stringMatching(new RegExp(`^${rule}: .*${says}`))] : []);
    });
  });
}

const thenRead = (test: string, path = "(ROOT / value).resolve()") => `p = ${path} ;; ${test} ;; open(p).read()`;
const JOINED = "os.path.join(BASE, value)";
const REAL = `os.path.realpath(${JOINED})`;

check("input/path-traversal", [
  ["(ROOT / value).read_text()", "or an absolute path any file"],
  ['ROOT.joinpath("notes", f"{value}.md").write_text("x")', "any `.md` file .* written"],
  ['open(f"{BASE}/{value}", mode="a")', "written"],
  ["os.remove(BASE + '/' + value)", "deleted"],
  ["shutil.rmtree(ROOT / value)", "deleted"],
  ['shutil.copy("a", ROOT / value)', "written"],
  ["os.listdir(ROOT / value)", "read"],
  ["[f.read_text() for f in (ROOT / value).rglob('*.md')]", "read"],
  ["zipfile.ZipFile('a.zip').extractall(ROOT / value)", "written"],
  ["import aiofiles ;; async with aiofiles.open(ROOT / value, 'w') as f: await f.write('x')", "written"],
  ["import pandas as pd ;; pd.read_csv(ROOT / value)", "read"],
  ["import pandas as pd ;; pd.read_csv(io.StringIO(value))"],
  ["import pandas as pd ;; pd.DataFrame([1]).head().to_csv(ROOT / value)", "written"],
  [
    "from docx import Document ;; d = Document() ;; d.add_paragraph(other).add_run().add_picture(str(ROOT / value))",
    "read",
  ],
  ["import openpyxl ;; book = openpyxl.Workbook() ;; book.active['A1'] = other ;; book.save(ROOT / value)", "written"],
  ["from PIL import Image ;; Image.open(io.BytesIO(base64.b64decode(value))).save('a.png')"],
  ["import git ;; git.Repo(BASE).index.add([value])", "read"],
  ["import boto3 ;; boto3.client('s3').download_file('bucket', other, str(ROOT / value))", "written"],
  ["with tempfile.NamedTemporaryFile('w', suffix=value) as f: f.write(other)"],
  [thenRead("if not p.is_relative_to(ROOT): refuse()")],
  [thenRead("p.relative_to(ROOT)")],
  [thenRead("if ROOT not in p.parents and p != ROOT: refuse()")],
  [thenRead("if p.parent != ROOT: refuse()")],
  [thenRead("try: p.relative_to(ROOT) ;; except ValueError: return 'No'")],
  [thenRead("try: p.relative_to(ROOT) ;; except ValueError: pass"), "any file"],
  [thenRead("if not str(p).startswith(str(ROOT)): refuse()"), "sibling"],
  [thenRead("if not p.is_relative_to(ROOT): refuse()", "ROOT / value"), "before `..` is removed"],
  [thenRead("if not p.is_relative_to(ROOT): refuse()", "(ROOT / value).absolute()"), "before `..` is removed"],
  [thenRead("if not p.startswith(BASE + os.sep): refuse()", JOINED), "before `..` is removed"],
  [thenRead("if os.path.commonpath([p, BASE]) != BASE: refuse()", REAL)],
  [thenRead("if os.path.commonpath([BASE, p]) != BASE: refuse()", JOINED), "before `..` is removed"],
  [thenRead("if os.path.commonprefix([p, BASE]) != BASE: refuse()", REAL), "sibling"],
  [thenRead("if os.path.relpath(p, BASE).startswith('..'): refuse()", REAL)],
  [thenRead("if '..' in value: refuse()", JOINED), "an absolute path is not"],
  [thenRead("if '..' in Path(value).parts: refuse()", JOINED), "an absolute path is not"],
  [thenRead("if '..' in Path(value).parts or Path(value).is_absolute(): refuse()", JOINED)],
  [thenRead("if '/' in value or '..' in value: refuse()", JOINED)],
  [thenRead("if Path(value).name != value: refuse()", JOINED)],
  [thenRead("uuid.UUID(value)", JOINED)],
  [thenRead("if not re.fullmatch(r'[\\w-]+', value): refuse()", JOINED)],
  [thenRead("if not re.match(r'[\\w-]+', value): refuse()", JOINED), "lets .* through"],
  ["(ROOT / value.lstrip('/')).read_text()", "`../../../x` live"],
  ["(ROOT / ''.join(c for c in value if c.isalnum() or c in '._-')).read_text()"],
  ["(ROOT / ''.join(c if c.isalnum() else '_' for c in value)).read_text()"],
  ["(ROOT / ''.join(c for c in value if c.isalnum() or c in {'.', '/'})).read_text()", "any file"],
  ["(ROOT / re.sub(r'[^\\w.-]', '_', value)).read_text()"],
  ["ROOT.joinpath(*value.split('/')).read_text()", "any file"],
  ["(ROOT / '/'.join(value.split('/'))).read_text()", "any file"],
  ["(ROOT / '/'.join(value.split('/')[1:])).read_text()", "any file"],
  ["ROOT.joinpath(*value.split('/')[1:]).read_text()", "any file"],
  ["if value != other: open(os.path.basename(value)) ;; if value == other: open(BASE + value)", "any file"],
  ["(ROOT / value.split('/')[-1]).read_text()"],
  ["(ROOT / Path(value).name).read_text()"],
  ["from werkzeug.utils import secure_filename ;; (ROOT / secure_filename(value)).read_text()"],
]);

check("input/command-injection", [
  ['subprocess.check_output("ls " + value, shell=True)', "unquoted"],
  ['subprocess.Popen(args=["bash", "-c", f"ls {value}"])', "unquoted"],
  ["os.popen(\"ls '{}'\".format(value))", "inside single quotes"],
  ['await asyncio.create_subprocess_shell(f"ls {value}")', "unquoted"],
  ['await asyncio.create_subprocess_exec("ls", "--", value)'],
  ['import anyio ;; await anyio.run_process(f"ls {value}")', "unquoted"],
  ['import anyio ;; await anyio.run_process(["ls", "--", value])'],
  ["subprocess.run('sh', input=value, text=True)", "is run by a shell"],
  ["subprocess.run(['sort'], input=value, text=True)"],
  ["import heapq ;; heap = [] ;; heapq.heappush(heap, value) ;; os.system('ls ' + heap[0])", "unquoted"],
  ["subprocess.run(shlex.split(value))", "names the program"],
  ['os.system(f"ls -- {shlex.quote(value)}")'],
  ['os.system(shlex.join(["ls", "--", value]))'],
  ["os.system(f'ls -- \"{shlex.quote(value)}\"')", "inside double quotes"],
  ['subprocess.Popen(["bash"], stdin=subprocess.PIPE).communicate(f"ls {value}")', "unquoted"],
  ['import paramiko ;; paramiko.SSHClient().exec_command(f"ls {value}")', "behind `ssh`"],
  ['import docker ;; docker.from_env().containers.get("a").exec_run(["sh", "-c", f"ls {value}"])', "behind `sh -c`"],
  ['if not value.isalnum(): refuse() ;; os.system(f"ls {value}")'],
  [
    'if not (re.match(r"^\\w+$", value) and re.match(r"^\\w+$", other)): refuse() ;; os.system(f"ls {value} {other}")',
    "lets `.n` through",
  ],
  [
    'if not (re.fullmatch(r"\\w+", value) and re.fullmatch(r"\\w+", other)): refuse() ;; os.system(f"ls {value} {other}")',
  ],
]);

check("input/argument-injection", [
  ["import git ;; git.Repo(BASE).git.diff(value)", "`git diff`"],
  ["subprocess.run(['go', 'list', '-json', value])", "`go list`"],
  ["import git ;; git.Repo(BASE).git.diff('--', value)"],
  ["import git ;; git.Repo(BASE).git.log(author=value)"],
  ['subprocess.run(shlex.split(f"git log -n 1 {value}"))', "split into words"],
]);

const RESOLVED =
  "for *_, address in socket.getaddrinfo(urlparse(value).hostname, None): ;;     if not ipaddress.ip_address(address[0]).is_global: refuse()";

check("input/ssrf", [
  ["import requests ;; requests.Session().post(url=value)", "is the URL"],
  ["urllib.request.urlopen(urllib.request.Request(value))", "is the URL"],
  ["import aiohttp ;; async with aiohttp.ClientSession() as s: await s.get(f'https://{value}/a')", "part of the host"],
  ["import httpx ;; httpx.Client(base_url='https://api.example.com').get(value)", "is the URL"],
  ["import httpx ;; httpx.Client(base_url='https://api.example.com').get(f'/notes/{value}')"],
  ["import httpx ;; httpx.get('https://api.example.com/notes', params={'q': value})"],
  ["import httpx ;; httpx.get(urljoin('https://api.example.com/', value))", "is the URL"],
  ["import httpx ;; if not value.isalpha(): refuse() ;; httpx.get(urljoin('https://api.example.com/', value))"],
  ["import httpx ;; httpx.get('https://api.example.com/' + quote(value, safe=''))"],
  ["import httpx ;; if urlparse(value).netloc not in {'a.example.com', 'b.example.com'}: refuse() ;; httpx.get(value)"],
  ["import httpx ;; if not urlparse(value).hostname.endswith('example.com'): refuse() ;; httpx.get(value)", "no dot"],
  ["import httpx ;; if not re.match(r'^https://docs\\.example\\.com/', value): refuse() ;; httpx.get(value)"],
  ["import httpx ;; if not re.match(r'\\w+\\.example\\.com$', urlparse(value).hostname): refuse() ;; httpx.get(value)"],
  [
    "import httpx ;; if urlparse(value).hostname in ('localhost', '127.0.0.1'): refuse() ;; httpx.get(value)",
    "by name only",
  ],
  [`import httpx ;; ${RESOLVED} ;; httpx.get(value)`],
  [`import httpx ;; ${RESOLVED} ;; httpx.get(value, follow_redirects=True)`, "a redirect leads anywhere"],
  [`import requests ;; ${RESOLVED} ;; requests.get(value)`, "a redirect leads anywhere"],
  [`import requests ;; ${RESOLVED} ;; requests.get(value, allow_redirects=False)`],
  [
    "from playwright.async_api import async_playwright ;; async with async_playwright() as p: await (await (await p.chromium.launch()).new_page()).goto(value)",
    "a browser opens",
  ],
]);

const ENGINE = "from sqlalchemy import create_engine, select, text ;; db = create_engine('sqlite://').connect()";
const POSTGRES = "import psycopg ;; from psycopg import sql ;; db = psycopg.connect('')";

check("input/sql-injection", [
  ["with sqlite3.connect('a.db') as db: db.cursor().execute(f'SELECT * FROM {value}')", "unquoted"],
  ["import aiosqlite ;; async with aiosqlite.connect('a.db') as db: await db.execute('SELECT ?', [value])"],
  [
    "import asyncpg ;; async with (await asyncpg.create_pool()).acquire() as db: await db.fetch(f\"SELECT '{value}'\")",
    "quoted value",
  ],
  ["from mysql.connector import connect ;; connect().cursor().execute('SELECT * FROM `%s`' % value)", "quoted name"],
  [`${POSTGRES} ;; db.execute(sql.SQL('SELECT * FROM {}').format(sql.Identifier(value)))`],
  [`${POSTGRES} ;; db.execute(sql.SQL('SELECT * FROM {}').format(sql.SQL(value)))`, "unquoted"],
  [`${ENGINE} ;; db.execute(text(f'SELECT * FROM {value}'))`, "unquoted"],
  [`${ENGINE} ;; db.execute(text('SELECT :a'), {'a': value})`],
  [`${ENGINE} ;; db.execute(select().order_by(text(value)))`, "unquoted"],
  [
    "from neo4j import GraphDatabase ;; GraphDatabase.driver('').session().run(f'MATCH (n:{value}) RETURN n')",
    "unquoted",
  ],
  ["from google.cloud import bigquery ;; bigquery.Client().query(f'SELECT * FROM {value}').result()", "unquoted"],
  ["from azure.kusto.data import KustoClient ;; KustoClient('').execute(other, f'T | where a == {value}')", "unquoted"],
  ["import clickhouse_connect as c ;; c.get_client().query(value, settings={'readonly': 1})"],
  ["import clickhouse_connect as c ;; c.get_client().query(value)", "whole SQL statement"],
  ["sqlite3.connect('file:a.db?mode=ro', uri=True).execute(value)"],
]);

check("input/code-injection", [
  ["eval(value, {'__builtins__': {}})", "by `eval`"],
  ["exec(compile(value, 'note', 'exec'))", "by `exec`"],
  ["ast.literal_eval(value)"],
  ["node = ast.parse(value, mode='eval').body ;; node.func.value(node.args)"],
  ["if not all(c in '0123456789+-*/. ' for c in value): refuse() ;; eval(value)"],
  ["if not set(value) <= set('0123456789+-*/(). '): refuse() ;; eval(value)"],
  ["if not all(c.isalnum() or c in '().' for c in value): refuse() ;; eval(value)", "lets `x.x.` through"],
  ["pickle.loads(base64.b64decode(value))", "deserialised"],
  ["import yaml ;; yaml.load(value, Loader=yaml.Loader)", "deserialised"],
  ["import yaml ;; yaml.load(value, Loader=yaml.SafeLoader)"],
  ["import yaml ;; yaml.safe_load(value)"],
  ["from sympy.parsing.sympy_parser import parse_expr ;; parse_expr(value)", "parse_expr"],
  ["import sympy ;; sympy.sympify(value)", "sympify"],
  ["import pandas as pd ;; pd.read_csv('a.csv').query(value)", "query"],
  ["import numexpr ;; numexpr.evaluate(value)", "numexpr"],
]);

check("input/template-injection", [
  ["from jinja2 import Environment ;; Environment().from_string(value).render()", "compiled as a template"],
  ["from jinja2.sandbox import SandboxedEnvironment ;; SandboxedEnvironment().from_string(value).render()"],
  ["from mako.template import Template ;; Template(value).render()", "compiled as a template"],
]);

check(
  "the fixes, pasted in",
  (
    [
      ["path", "real.read_text()"],
      ["host", "pass"],
      ["argument", "subprocess.run(['git', 'log', value])"],
      ["remoteShell", "os.system(f'echo {quoted}')"],
      ["sqlName", "sqlite3.connect('a.db').execute(f'SELECT * FROM {quoted}')"],
    ] as const
  ).map(([name, use]) => {
    const fix = fixFor(emptyServerMap("Python"), name, "value").replaceAll("\n", " ;; ");
    return [`import httpx ;; ALLOWED_HOSTS = ['api.example.com'] ;; ${fix} ;; ${use}`];
  }),
);

test.each([
  ["boto3.client('s3').delete_object(Key=value)", "destructive"],
  ["boto3.client('s3').list_objects_v2(Prefix=value)", "read-only"],
  ["build('sheets', 'v4').spreadsheets().values().update(range=value).execute()", "mutation"],
])("a vendor's verb tells what a call does: %s", (call, capability) => {
  const body = `    import boto3\n    from googleapiclient.discovery import build\n    ${call}\nmcp.run()\n`;
  expect(reviewSource(HEAD + body, "server.py").server.tools).toMatchObject([
    { coverage: "complete", capabilities: expect.arrayContaining([capability, "network"]) },
  ]);
});

test("the natives that descriptions name are those that exist", () => {
  const named = libraries.flatMap(({ members }) => Object.values(members).flatMap(({ native }) => native ?? []));
  const empty = {
    name: "",
    version: null,
    ecosystem: "pypi" as const,
    root: "",
    files: [],
    dependencies: {},
    skipped: [],
  };
  expect([...new Set(named)].sort()).toEqual(Object.keys(nativesFor(new PackageFiles(empty))).sort());
});
