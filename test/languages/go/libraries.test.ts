// What calls of the commonest libraries are seen to do with the caller's text.
import { expect, test } from "vitest";
import { seriousFindings } from "../../engine/support.ts";
import { reviewTool } from "./support.ts";

type Case = [name: string, body: string, rule: string | undefined, imports?: string[]];

const opens = (driver: string, address: string) => `db, _ := sql.Open("${driver}", "${address}")\n`;
const INSIDE = 'path := filepath.Join("/srv/files", word)\n';
const RESOLVED = `${INSIDE}path, err := filepath.EvalSymlinks(path)\nif err != nil { return err }\n`;
const NAMED = `address, err := url.Parse(word)\nif err != nil { return err }
ips, err := net.LookupIP(address.Hostname())\nif err != nil { return err }
for _, ip := range ips { if ip.IsLoopback() || ip.IsPrivate() || ip.IsLinkLocalUnicast() { return errors.New("internal") } }\n`;

const CASES: Case[] = [
  [
    "a prefix with no separator",
    `${RESOLVED}if strings.HasPrefix(path, "/srv/files") { os.Remove(path) }`,
    "path-traversal",
  ],
  [
    "a relative path that does not climb",
    `${RESOLVED}rel, _ := filepath.Rel("/srv/files", path)\nif !strings.HasPrefix(rel, "..") { os.Remove(path) }`,
    undefined,
  ],
  ["Clean alone", 'os.WriteFile("/srv/files/" + filepath.Clean(word), nil, 0o644)', "path-traversal"],
  ["Base", 'os.WriteFile(filepath.Join("/srv/files", filepath.Base(word)), nil, 0o644)', undefined],
  ["IsLocal", `${INSIDE}if filepath.IsLocal(word) { os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644) }`, undefined],
  ["os.Root", 'root, _ := os.OpenRoot("/srv/files")\nroot.Create(word)', undefined],
  [
    "a walk",
    `${INSIDE}filepath.WalkDir(path, func(string, os.DirEntry, error) error { return nil })`,
    "path-traversal",
  ],
  ["a request", 'request, _ := http.NewRequest("GET", word, nil)\n(&http.Client{}).Do(request)', "ssrf"],
  ["a checked address with redirects", `${NAMED}http.Get(word)`, "ssrf"],
  [
    "a checked address without",
    `${NAMED}(&http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}).Get(word)`,
    undefined,
  ],
  [
    "a dialler that checks each address",
    `dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
      host, _, _ := net.SplitHostPort(address)
      if ip := net.ParseIP(host); ip.IsPrivate() || ip.IsLoopback() { return errors.New("internal") }
      return nil }}
    (&http.Client{Transport: &http.Transport{DialContext: dialer.DialContext}}).Get(word)`,
    undefined,
    ["syscall"],
  ],
  ["resty", 'resty.New().R().SetHeader("A", "b").Get(word)', "ssrf", ["github.com/go-resty/resty/v2"]],
  [
    "resty's path values",
    'resty.New().SetBaseURL("https://example.org").R().SetPathParam("id", word).Get("/a/{id}")',
    undefined,
    ["github.com/go-resty/resty/v2"],
  ],
  [
    "a transaction",
    `${opens("mysql", "a")}tx, _ := db.Begin()\ntx.Exec("DELETE FROM t WHERE a = '" + word + "'")`,
    "sql-injection",
  ],
  [
    "a prepared statement",
    `${opens("mysql", "a")}s, _ := db.Prepare("DELETE FROM t WHERE a = ?")\ns.Exec(word)`,
    undefined,
  ],
  [
    "pgx",
    'pool, _ := pgxpool.New(ctx, "a")\npool.Query(ctx, "SELECT * FROM " + word)',
    "sql-injection",
    ["github.com/jackc/pgx/v5/pgxpool"],
  ],
  [
    "pgx's identifiers",
    'c, _ := pgx.Connect(ctx, "a")\nc.Query(ctx, "SELECT * FROM " + pgx.Identifier{word}.Sanitize())',
    undefined,
    ["github.com/jackc/pgx/v5"],
  ],
  [
    "gorm's order",
    'db, _ := gorm.Open(nil)\nvar all []int\ndb.Order("a " + word).Find(&all)',
    "sql-injection",
    ["gorm.io/gorm"],
  ],
  [
    "gorm's values",
    'db, _ := gorm.Open(nil)\nvar all []int\ndb.Where("a = ?", word).Find(&all)',
    undefined,
    ["gorm.io/gorm"],
  ],
  ["a template's text", 'template.New("").Parse(word)', "template-injection"],
  ["shellescape", 'run("echo " + shellescape.Quote(word))', undefined, ["al.essio.dev/pkg/shellescape"]],
  ["a separator before the word", 'exec.Command("git", "log", "--", word).Run()', undefined],
];

test.each(CASES)("%s", (_, body, rule, imports) => {
  const review = reviewTool(body, "", imports);
  expect(review.map.tools).toMatchObject([
    { coverage: "complete", effects: expect.arrayContaining([expect.anything()]) },
  ]);
  expect([...new Set(seriousFindings(review).map((finding) => finding.rule))]).toEqual(rule ? [`input/${rule}`] : []);
});

test.each([
  ["postgres", "a", ["multiple-statements"]],
  ["mysql", "a", []],
  ["mysql", "a?multiStatements=true", ["multiple-statements"]],
  ["sqlite3", "file:a.db?mode=ro", ["read-only-connection"]],
])("a query to %s at %s is %j", (driver, address, traits) => {
  expect(reviewTool(`${opens(driver, address)}db.Query(word)`).map.tools[0]?.effects).toMatchObject([
    { kind: "sql", traits },
  ]);
});

test("a client's chain of calls does what its first verb says", () => {
  const body =
    "service, _ := youtube.NewService(ctx)\nservice.Search.List(nil).PublishedAfter(word).Do()\nservice.Videos.Delete(word).Do()";
  const [tool] = reviewTool(body, "", ["google.golang.org/api/youtube/v3"]).map.tools;
  expect(tool?.effects.map(({ action, flows }) => [action, flows[0]?.parameter])).toEqual([
    ["read", "word"],
    ["delete", "word"],
  ]);
});
