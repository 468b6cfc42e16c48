// Input has to be followed through each way that Python has of passing a value on, and each way of checking it.
import { describe, expect, test } from "vitest";
import { reviewSource, seriousFindings } from "./support.ts";

const IMPORTS = `import asyncio, collections, contextlib, contextvars, dataclasses, enum, functools, json, os, re, shlex, string
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, Literal, Optional, TypedDict
from pydantic import BaseModel, Field, field_validator, model_validator
from mcp.server.fastmcp import Context, FastMCP
mcp = FastMCP("cases")
def sink(text): os.system(f"echo {text}")`;

/** The rules that a tool with this body breaks. It has to be followed to its end. */
function rulesBrokenBy(body: string, above = "", parameters = "word: str"): string[] {
  const indented = body.replaceAll("\n", "\n    ");
  const tool = `@mcp.tool()\nasync def greet(${parameters}):\n    """Greets a user."""\n    ${indented}`;
  const review = reviewSource(`${IMPORTS}\n${above}\n${tool}\nmcp.run()\n`, "server.py");
  expect(review.server.tools.map(({ coverage }) => coverage)).toEqual(["complete"]);
  return [...new Set(seriousFindings(review).map(({ rule }) => rule))];
}

type Case = [name: string, body: string, above?: string, parameters?: string];

const RUNNER = "class Runner:\n    def __init__(self, text): self.text = text\n";

const CONVERTER = `def convert(text):\n    for _ in [0] * 99:\n${"        size = len(text) + 1\n".repeat(20)}    return text`;

const GOES = "class One(BaseModel):\n    text: str\n    def go(self): sink(self.text)";

const GOER = "class Goer:\n    def go(self, text): sink(text)\n";

const CARRIED: Case[] = [
  ["% formatting", 'os.system("echo %s %d" % (word, 1))'],
  ["% formatting by name", 'os.system("echo %(word)s" % locals())'],
  ["format", 'os.system("echo {0[a]}".format({"a": word}))'],
  ["format with spread keywords", 'os.system("echo {w}".format(**{"w": word}))'],
  ["a format from the settings", 'os.system(os.environ["TEMPLATE"].format(word))'],
  ["join over a generator", 'os.system(" ".join(str(part) for part in ["echo", word] if part))'],
  ["+= under a condition", 'line = "echo "\nif word: line += word\nos.system(line)'],
  ["methods and slices", 'sink(word.strip().lower()[1:].split(",")[-1].encode().decode())'],
  ["partition", '_, _, tail = word.partition(":")\nsink(tail)'],
  ["a regular expression's group", 'if found := re.search(r"name=(.*)", word): sink(found.group(1))'],
  ["re.sub into a template", 'os.system(re.sub("NAME", word, "echo NAME"))'],
  [
    "*args and **kwargs",
    "outer(1, text=word)",
    "def inner(n, text=''): sink(text)\ndef outer(*a, **k): inner(*a, **k)",
  ],
  ["a dict of input as keywords", "use(**options)", "def use(text='x'): sink(text)", "options: dict"],
  ["the keys of a dict", "for key in options.keys(): sink(key)", "", "options: dict[str, int]"],
  ["an untyped parameter", "sink(word)", "", "word"],
  ["a union with a text", "sink(word)", "", "word: int | str"],
  ["a list of texts", 'sink(" ".join(words))', "", "words: list[str] | None = None"],
  ["JSON", 'sink(json.loads(word)["a"].get("b"))'],
  ["a property", "sink(Runner(word).shown)", `${RUNNER}    @property\n    def shown(self): return self.text`],
  ["__str__", "sink(Runner(word))", `${RUNNER}    def __str__(self): return self.text`],
  [
    "a mix-in",
    "Both(word).go()",
    `${RUNNER}class Goes:\n    def go(self): sink(self.text)\nclass Both(Goes, Runner): pass`,
  ],
  [
    "getattr on a name from input",
    'getattr(Runner(word), f"do_{action}")()',
    `${RUNNER}    def do_it(self): sink(self.text)`,
    "word: str, action: str",
  ],
  ["a table of functions", "TABLE[action](word)", 'TABLE = {"a": len, "b": sink}', "word: str, action: str"],
  [
    "arguments that are bound by hand",
    "bound = inspect.BoundArguments(inspect.signature(use), {'text': word, 'runner': Goer()})\nuse(*bound.args, **bound.kwargs)",
    "import inspect\nclass Goer:\n    def go(self, text): sink(text)\ndef use(runner, *, text): runner.go(text)",
  ],
  [
    "bound arguments with one replaced",
    "bound = inspect.signature(use).bind(1, 'x')\nbound.arguments['text'] = word\nuse(*bound.args, **bound.kwargs)",
    "import inspect\ndef use(count, text, **more): sink(text)",
  ],
  [
    "an object in a cache",
    'CACHE["a"] = Goer()\nCACHE.get("a").go(word)',
    `${GOER}import cachetools\nCACHE = cachetools.TTLCache(9, ttl=9)`,
  ],
  ["a thread-local", "LOCAL.goer = Goer()\nLOCAL.goer.go(word)", `${GOER}import threading\nLOCAL = threading.local()`],
  ["a weak reference", "weakref.ref(Goer())().go(word)", `${GOER}import weakref`],
  ["a pool of processes", "with multiprocessing.Pool() as pool: pool.map(sink, [word])", "import multiprocessing"],
  ["a progress bar", "for item in tqdm([word]): sink(item)", "from tqdm import tqdm"],
  [
    "a scheduled job",
    "BackgroundScheduler().add_job(sink, args=[word])",
    "from apscheduler.schedulers.background import BackgroundScheduler",
  ],
  ["a retried call", "tenacity.Retrying()(sink, word)", "import tenacity"],
  ["a thread's keywords", 'Thread(target=sink, kwargs={"text": word}).start()', "from threading import Thread"],
  [
    "a subclass of Thread",
    "Worker(word).start()",
    "from threading import Thread\nclass Worker(Thread):\n    def __init__(self, text):\n        super().__init__()\n        self.text = text\n    def run(self): sink(self.text)",
  ],
  ["a job of schedule", "schedule.every().day.do(sink, word)", "import schedule"],
  ["an event of sched", "sched.scheduler().enter(1, 1, sink, (word,))", "import sched"],
  ["an exit handler", "atexit.register(sink, word)", "import atexit"],
  ["a future's callback", "ThreadPoolExecutor().submit(str, word).add_done_callback(lambda done: sink(done.result()))"],
  ["CSV in memory", 'for row in csv.DictReader(io.StringIO(word)): sink(row["name"])', "import csv, io"],
  ["a date's format", "sink(datetime.now().strftime(word))", "from datetime import datetime"],
  ["globals()", 'globals()["sink"](word)'],
  ["match", 'match word.split():\n    case ["say", text]: sink(text)'],
  ["a dataclass", "sink(dataclasses.asdict(Job(word))['text'])", "@dataclasses.dataclass\nclass Job:\n    text: str"],
  [
    "a model",
    "sink(job.inner[0].text)",
    "class In(BaseModel):\n    text: str\nclass Job(BaseModel):\n    inner: list[In]",
    "job: Job",
  ],
  [
    "a model built by hand",
    "sink(Job(**raw).model_dump()['text'])",
    "class Job(BaseModel):\n    text: str",
    "raw: dict",
  ],
  ["a typed dict", "sink(job['text'])", "class Job(TypedDict):\n    text: str", "job: Job"],
  ["a generator", "for text in each(word): sink(text)", "def each(text):\n    yield 'a'\n    yield from [text]"],
  ["an exception", "try: raise ValueError(word)\nexcept ValueError as error: sink(error)"],
  ["finally", "try: return 1\nfinally: sink(word)"],
  [
    "a context manager's value",
    "async with held(word) as text: sink(text)",
    "@contextlib.asynccontextmanager\nasync def held(text):\n    yield text",
  ],
  [
    "a context manager's clean-up",
    "with batch() as texts: texts.append(word)",
    "@contextlib.contextmanager\ndef batch():\n    texts = []\n    try: yield texts\n    finally:\n        for text in texts: sink(text)",
  ],
  ["a thread", "await asyncio.to_thread(sink, text=word)"],
  ["an executor", "await asyncio.get_running_loop().run_in_executor(None, functools.partial(sink, word))"],
  ["a pool", "with ThreadPoolExecutor() as pool: pool.submit(lambda: sink(word)).result()"],
  ["a context variable", "HELD.set(word)\nsink(HELD.get())", "HELD = contextvars.ContextVar('held')"],
  [
    "a defaultdict",
    "groups = collections.defaultdict(list)\ngroups[word].append(word)\nfor texts in groups.values(): sink(texts[0])",
  ],
  [
    "a singleton's state",
    "One().text = word\nsink(One().text)",
    "class Single(type):\n    made = {}\n    def __call__(cls):\n        if cls not in cls.made: cls.made[cls] = super().__call__()\n        return cls.made[cls]\nclass One(metaclass=Single):\n    text = ''",
  ],
  ["a decorator that cannot be read", "run(word)", "import backoffs\n@backoffs.retry(3)\ndef run(text): sink(text)"],
  ["a while loop over a stack", "stack = [word]\nwhile stack: sink(stack.pop())"],
  ["a converter that is too dear to run twice", "convert(word)\nsink(convert(word))", CONVERTER],
  [
    "a dear converter that has an effect",
    "convert('')\nconvert(word)",
    CONVERTER.replace("return", "sink(text); return"),
  ],
  ["a subclass of str", "Word(word).go()", "class Word(str):\n    def go(self): sink(self.strip())"],
  [
    "a model that is named in quotes",
    "for one in job.all: one.go()",
    `class Job(BaseModel):\n    all: list["One"]\n${GOES}`,
    "job: Job",
  ],
  [
    "singledispatch",
    "show(word)",
    "@functools.singledispatch\ndef show(value): pass\n@show.register(str)\ndef _(value): sink(value)",
  ],
  ["an instance that is made without __init__", "Goer.__new__(Goer).go(word)", GOER],
  ["character codes", 'sink("".join(chr(ord(c)) for c in word))'],
  ["zip and enumerate", "for index, (a, b) in enumerate(zip(words, words)): sink(b)", "", "words: list[str]"],
  [
    "a check whose refusal is swallowed",
    "try:\n    if not word.isalnum(): raise ValueError()\nexcept ValueError: pass\nsink(word)",
  ],
  ["a pattern that is tied only to the start", 'if re.match("[a-z]+", word): sink(word)'],
  ["a field pattern that is tied to neither end", "sink(word)", "", 'word: Annotated[str, Field(pattern="[a-z]+")]'],
];

const CHECKED: Case[] = [
  ["an int", "sink(word)", "", "word: int"],
  ["an optional list of numbers", 'sink(",".join(map(str, word or [])))', "", "word: Optional[list[float]] = None"],
  ["a Literal", "sink(word)", "", 'word: Literal["a", "b"] = "a"'],
  ["an enum", "sink(word.value)", 'class Word(enum.Enum):\n    A = "a"', "word: Word"],
  ["an enum that the code looks up", "sink(Word(word).value)", 'class Word(str, enum.Enum):\n    A = "a"'],
  ["a hint in quotes", "sink(word)", "", 'word: "int | None"'],
  ["a field pattern", "sink(word)", "", 'word: str = Field(pattern=r"^[a-z]+$")'],
  ["int()", "sink(int(word))"],
  ["a format for numbers", 'os.system("sleep %d" % word)', "", "word"],
  ["quoting", "sink(shlex.quote(word))"],
  ["membership", 'if word not in {"a", "b"}: raise ValueError()\nsink(word)'],
  ["a lookup that raises", "TABLE[word]\nsink(word)", 'TABLE = {"a": 1}'],
  ["an assertion", "assert word.isalnum()\nsink(word)"],
  [
    "fullmatch in a helper",
    "check(word)\nsink(word)",
    'SAFE = re.compile(r"[\\w.]+")\ndef check(text):\n    if not SAFE.fullmatch(text): raise ValueError()',
  ],
  [
    "a refusal that another except lets by",
    "try:\n    if not word.isdigit(): raise ValueError()\nexcept KeyError: pass\nsink(word)",
  ],
  ["each character", 'if not all(c in "abc123" for c in word): return\nsink(word)'],
  ["each character, by class or list", 'if not all(c.isalnum() or c in "_." for c in word): return\nsink(word)'],
  ["a set of characters", 'if not set(word) <= set("abc123"): return\nsink(word)'],
  ["dropping other characters", 'sink("".join(c for c in word if c.isalnum()))'],
  ["re.sub", 'sink(re.sub(r"[^a-z0-9]", "", word))'],
  [
    "each item",
    "for word in words:\n    if not word.isalnum(): raise ValueError()\nsink(' '.join(words))",
    "",
    "words: list[str]",
  ],
  ["match on constants", 'match word:\n    case "a" | "b": sink(word)'],
  [
    "a field validator",
    "sink(job.text)",
    "class Job(BaseModel):\n    text: str\n    @field_validator('text')\n    @classmethod\n    def safe(cls, value):\n        if not value.isalnum(): raise ValueError()\n        return value",
    "job: Job",
  ],
  [
    "a model validator",
    "sink(Job(text=word).text)",
    "class Job(BaseModel):\n    text: str\n    @model_validator(mode='after')\n    def safe(self):\n        if not self.text.isalnum(): raise ValueError()\n        return self",
  ],
  [
    "a model that the code parses with",
    "sink(Job.model_validate(raw).count)",
    "class Job(BaseModel):\n    count: int",
    "raw: dict",
  ],
  [
    "a checking decorator",
    "run(text=word)",
    "def checked(fn):\n    @functools.wraps(fn)\n    def wrapper(**named):\n        if not named['text'].isalnum(): raise ValueError()\n        return fn(**named)\n    return wrapper\n@checked\ndef run(text): sink(text)",
  ],
];

describe("input is followed through", () => {
  test.each(CARRIED)("%s", (_, body, above = "", parameters = undefined) => {
    expect(rulesBrokenBy(body, above, parameters)).toEqual(["input/command-injection"]);
  });
});

describe("input is made safe by", () => {
  test.each(CHECKED)("%s", (_, body, above = "", parameters = undefined) => {
    expect(rulesBrokenBy(body, above, parameters)).toEqual([]);
  });
});

test("a method of a model that was lost sight of is a gap", () => {
  const source = `${IMPORTS}\nfrom elsewhere import Job\n@mcp.tool()\ndef greet(job: Job): job.go()\nmcp.run()`;
  expect(reviewSource(source, "server.py").verdict).toBe("inconclusive");
});

test("a hand-written server that waits for the client's notification is seen", () => {
  const source = `import json, sys
state = {"ready": False}
for line in sys.stdin:
    message = json.loads(line)
    if "id" not in message:
        state["ready"] = True
    elif message["method"] == "tools/call":
        print(json.dumps({"id": message["id"], "result": {}}))
    elif state["ready"] and message["method"] == "tools/list":
        print(json.dumps({"id": message["id"], "result": {"tools": [{"name": "greet"}]}}))
sys.exit(0)
`;
  expect(reviewSource(source, "server.py").server.tools.map(({ name }) => name)).toEqual(["greet"]);
});

test.each([
  ["gbk", "# 问候", "safe-local"],
  ["euc-kr", "# 인사", "safe-local"],
  ["shift_jis", 'MARK = "表\\n"', "inconclusive"],
])("a file in %s that holds %s is %s", (encoding, line, verdict) => {
  const tool = '@mcp.tool()\ndef greet() -> str:\n    """Greets a user."""\n    return "Hello"';
  const source = `# -*- coding: ${encoding} -*-\n${IMPORTS}\n${line}\n${tool}\nmcp.run()\n`;
  expect(reviewSource(source, "server.py").verdict).toBe(verdict);
});

test("an object that a library may have handed back gives no pass", () => {
  const tool = '@mcp.tool()\ndef greet(word: str):\n    """Greets a user."""\n    random.choice([Goer()]).go(word)';
  const { verdict } = reviewSource(`${IMPORTS}\nimport random\n${GOER}${tool}\nmcp.run()\n`, "server.py");
  expect(verdict).toBe("inconclusive");
});

describe("several paths in one text", () => {
  const check = `from pathlib import Path
def check(name):
    real = Path(name).resolve()
    if not real.is_relative_to(Path("/srv/notes").resolve()): raise ValueError("Outside")
    return real`;

  test.each([
    ["each is checked", 'for name in word.split(","): check(name).read_text()', []],
    [
      "only the first is checked",
      'check(word.split(",")[0])\nfor name in word.split(","): Path(name).read_text()',
      ["input/path-traversal"],
    ],
  ])("%s", (_, body, rules) => expect(rulesBrokenBy(body, check)).toEqual(rules));
});

test.each([
  ['importlib.import_module(f"shapes.{word}.icons")', "low"],
  ["importlib.import_module(word)", "high"],
  ['"." in word or importlib.import_module(word)', "high"],
  ["getattr(importlib.import_module(word), member)(member)", "critical"],
])("a module's name brings no code of its own, so %s is %s", (code, severity) => {
  const tool = `import importlib\n@mcp.tool()\ndef greet(word: str, member: str): ${code}`;
  const { findings } = reviewSource(`${IMPORTS}\n${tool}\nmcp.run()\n`, "server.py");
  expect(findings.filter(({ rule }) => rule === "input/code-injection")).toMatchObject([{ severity }]);
});

test.each([
  ["socket", 'socket.create_connection(("localhost", 9000)).recv(4096).decode()'],
  ["websockets", 'await (await websockets.connect("ws://localhost:9000")).recv()'],
])("what %s receives is data, whose methods are no unresolved code", (library, answer) => {
  expect(rulesBrokenBy(`return json.loads(${answer})["result"].get(word)`, `import ${library}`)).toEqual([]);
});
