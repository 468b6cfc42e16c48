// Input must arrive, or the review must say that it was not followed.
import { expect, test } from "vitest";
import { seriousFindings } from "../../engine/support.ts";
import { reviewTool } from "./support.ts";

type Case = [name: string, body: string, declarations?: string, imports?: string[]];

function outcomeOf([, ...tool]: Case) {
  const review = reviewTool(...tool);
  return { rules: seriousFindings(review).map(({ rule }) => rule), coverage: review.server.tools[0]?.coverage };
}

const FOLLOWED: Case[] = [
  [
    "a loop that goes backwards",
    `l := []string{word, "date"}; last := ""; for i := len(l) - 1; i >= 0; i-- { last = l[i] }; run(last)`,
  ],
  ["copy into bytes", `b := make([]byte, len(word)); copy(b, word); run(string(b))`],
  ["copy into a part of an array", `var b [64]byte; n := copy(b[:], word); run(string(b[:n]))`],
  [
    "copy into the end of a slice",
    `a := make([]string, 3); a[0] = "x"; copy(a[1:], []string{word}); run(strings.Join(a, " "))`,
  ],
  [
    "bytes that are set one by one",
    `b := make([]byte, len(word)); for i := 0; i < len(word); i++ { b[i] = word[i] }; run(string(b))`,
  ],
  ["Setenv and Getenv", `os.Setenv("A", word); run(os.Getenv("A"))`],
  ["the result of a function that a library calls", `run(os.Expand("echo $A", func(string) string { return word }))`],
  ["Read", `b := make([]byte, 99); n, _ := strings.NewReader(word).Read(b); run(string(b[:n]))`],
  ["ReadFull", `b := make([]byte, 99); io.ReadFull(strings.NewReader(word), b); run(string(b))`],
  [
    "a pipe",
    `r, w := io.Pipe(); go func() { w.Write([]byte(word)); w.Close() }(); b, _ := io.ReadAll(r); run(string(b))`,
  ],
  [
    "Decode into bytes",
    `b := make([]byte, 99); n, _ := base64.StdEncoding.Decode(b, []byte(word)); run(string(b[:n]))`,
    "",
    ["encoding/base64"],
  ],
  [
    "a writer that wraps another",
    `var b bytes.Buffer; w := tabwriter.NewWriter(&b, 0, 0, 1, ' ', 0); fmt.Fprintln(w, word); w.Flush(); run(b.String())`,
    "",
    ["text/tabwriter"],
  ],
  ["an embedded buffer", `var t struct{ bytes.Buffer }; fmt.Fprint(&t, word); run(t.String())`],
  [
    "a buffer that a library is given",
    `var b bytes.Buffer; binary.Write(&b, binary.BigEndian, []byte(word)); run(b.String())`,
    "",
    ["encoding/binary"],
  ],
  [
    "container/heap",
    `h := &H{}; heap.Push(h, word); run(heap.Pop(h).(string))`,
    `type H []string\nfunc (h H) Len() int { return len(h) }\nfunc (h H) Less(i, j int) bool { return true }\nfunc (h H) Swap(i, j int) {}\nfunc (h *H) Push(x any) { *h = append(*h, x.(string)) }\nfunc (h *H) Pop() any { return (*h)[0] }`,
    ["container/heap"],
  ],
  [
    "iter.Pull",
    `next, _ := iter.Pull(each(word)); v, _ := next(); run(v)`,
    `func each(w string) func(func(string) bool) { return func(y func(string) bool) { y(w) } }`,
    ["iter"],
  ],
  [
    "a function that a library calls with each item",
    `lo.FlatMap([]string{word}, func(w string, _ int) []string { run(w); return nil })`,
    "",
    ["github.com/samber/lo"],
  ],
  [
    "a function that a library calls with each part",
    `gjson.Parse(word).ForEach(func(k, v gjson.Result) bool { run(v.String()); return true })`,
    "",
    ["github.com/tidwall/gjson"],
  ],
  [
    "the fields of a slice that was made with an unknown length",
    `p := strings.Fields(word); o := make([]T, len(p)); for i := range p { o[i].w = p[i] }; for _, t := range o { run(t.w) }`,
    `type T struct{ w string }`,
  ],
  [
    "a type that decodes itself",
    `var t T; json.Unmarshal([]byte(word), &t); run(t.hidden)`,
    `type T struct { hidden string }\nfunc (t *T) UnmarshalJSON(b []byte) error { t.hidden = string(b); return nil }`,
  ],
];
const FILES: Case[] = [
  ["SQLite", `sql.Open("sqlite3", "/var/a/" + word)`],
  ["http.Dir", `http.Dir("/var/a/" + word).Open("index.html")`],
  ["a file that is opened, then written", `f, _ := os.OpenFile("/var/a/" + word, os.O_WRONLY, 0); f.WriteString("x")`],
  ["doublestar", `doublestar.FilepathGlob("/var/a/" + word)`, "", ["github.com/bmatcuk/doublestar/v4"]],
  ["syscall", `syscall.Unlink("/var/a/" + word)`, "", ["syscall"]],
  ["Chdir", `os.Chdir(word); os.RemoveAll("build")`],
  ["godotenv", `godotenv.Write(map[string]string{}, "/var/a/" + word)`, "", ["github.com/joho/godotenv"]],
  ["go/parser", `parser.ParseFile(nil, "/var/a/" + word, nil, 0)`, "", ["go/parser"]],
  ["imaging", `imaging.Save(nil, "/var/a/" + word)`, "", ["github.com/disintegration/imaging"]],
  [
    "minio",
    `c, _ := minio.New("a.test", nil); c.FGetObject(ctx, "b", "o", "/var/a/" + word, minio.GetObjectOptions{})`,
    "",
    ["github.com/minio/minio-go/v7"],
  ],
];
const REQUESTS: Case[] = [
  ["a reverse proxy", `u, _ := url.Parse(word); httputil.NewSingleHostReverseProxy(u)`, "", ["net/http/httputil"]],
  [
    "a proxy",
    `u, _ := url.Parse(word); c := &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(u)}}; c.Get("https://a.test")`,
  ],
  ["helm", `action.NewInstall(nil).ChartPathOptions.LocateChart(word, nil)`, "", ["helm.sh/helm/v3/pkg/action"]],
  ["goquery", `goquery.NewDocument(word)`, "", ["github.com/PuerkitoBio/goquery"]],
  ["colly", `colly.NewCollector().Post(word, nil)`, "", ["github.com/gocolly/colly"]],
  ["go-oidc", `oidc.NewProvider(ctx, word)`, "", ["github.com/coreos/go-oidc/v3/oidc"]],
  ["ctxhttp", `ctxhttp.Get(ctx, nil, word)`, "", ["golang.org/x/net/context/ctxhttp"]],
];
const GAPS: Case[] = [
  ["an unlisted client's call that names no verb", `sdk.NewClient("key").Frob(word)`, "", ["example.test/sdk"]],
  ["an unlisted client that may read files", `sdk.New("key").GetFile(ctx, word)`, "", ["example.test/sdk"]],
  ["an unlisted library that is no client", `thing.New("key").GetWidget(ctx, word)`, "", ["example.test/thing"]],
  ["a flag set", `f := flag.NewFlagSet("x", 0); n := f.String("n", "", ""); f.Parse(strings.Fields(word)); run(*n)`],
  ["constant bytes", `b := []byte("echo    "); copy(b[5:], word); run(string(b))`],
  ["the name of a variable", `os.Setenv(word, "1")`],
];
const QUIET: Case[] = [
  [
    "a request that is wrapped for retries",
    `r, _ := http.NewRequest("GET", "https://a.test/?q=" + word, nil); w, _ := retryablehttp.FromRequest(r); retryablehttp.NewClient().Do(w)`,
    "",
    ["github.com/hashicorp/go-retryablehttp"],
  ],
  [
    "a client that is held by value",
    `var c github.Client; c = *github.NewClient(nil); p := &c; p.Issues.Get(ctx, word, "r", 1)`,
    "",
    ["github.com/google/go-github/v60/github"],
  ],
  [
    "a value that a generated client escapes",
    `p, _ := runtime.StyleParamWithLocation("simple", false, "id", runtime.ParamLocationPath, word); http.Get("https://a.test/" + p)`,
    "",
    ["github.com/oapi-codegen/runtime"],
  ],
  [
    "the value of a program's variable",
    `c := exec.Command("date"); c.Env = append(os.Environ(), "TZ=" + word); c.Run()`,
  ],
  ["a name below http.Dir", `http.Dir("/var/a").Open(word)`],
  ["a part of an unlisted client", `sdk.NewClient("key").Rooms().Get(word)`, "", ["example.test/sdk"]],
  [
    "an unlisted client that was generated from an API's description",
    `sdk.NewAPIClient(nil).WidgetsAPI.ListWidgets(ctx).Colour(word).Execute()`,
    "",
    ["example.test/sdk"],
  ],
  [
    "a client of a custom resource",
    `c, _ := versioned.NewForConfig(nil); c.WidgetsV1().Widgets(word).List(ctx, nil)`,
    "",
    ["example.test/operator/clientset/versioned"],
  ],
  [
    "a loop that goes backwards, and leaves the first item last",
    `l := []string{"date"}; if word != "" { l = append(l, word) }; last := ""; for i := len(l) - 1; i >= 0; i-- { last = l[i] }; run(last)`,
  ],
  [
    "a builder whose checked part is optional",
    `var b strings.Builder; b.WriteString("date"); if word == "-u" { b.WriteString(" " + word) }; run(b.String())`,
  ],
  ["a request through an unlisted client", `sdk.New("key").GetWidget(ctx, word)`, "", ["example.test/sdk"]],
  [
    "a library's method that is called through a pointer",
    `kind := schema.FromAPIVersionAndKind("v1", "Pod"); p := &kind; p.WithVersion(word)`,
    "",
    ["k8s.io/apimachinery/pkg/runtime/schema"],
  ],
  ["another buffer", `a, b := make([]byte, 9), make([]byte, 9); copy(a, word); copy(b, "date"); run(string(b))`],
  ["another variable", `os.Setenv("A", word); run(os.Getenv("B"))`],
  ["a variable that is set again", `os.Setenv("A", word); os.Setenv("A", "date"); run(os.Getenv("A"))`],
  ["a copy of a checked text", `if word != "date" { return nil }; b := make([]byte, 4); copy(b, word); run(string(b))`],
  [
    "a copy of a text that matches a pattern",
    `if !regexp.MustCompile("^[a-z]+$").MatchString(word) { return nil }; b := make([]byte, 4); copy(b, word); run("echo " + string(b))`,
  ],
  [
    "a path that a vendor's client resolves",
    `r, _ := github.NewClient(nil).NewRequest("GET", "repos/" + url.PathEscape(word), nil); http.DefaultClient.Do(r)`,
    "",
    ["github.com/google/go-github/v60/github"],
  ],
];

test.for(FOLLOWED)("input is followed through %s", (one) => {
  expect(outcomeOf(one)).toEqual({ rules: ["input/command-injection"], coverage: "complete" });
});
test.for(FILES)("a path that is given to %s is judged", (one) => {
  expect(outcomeOf(one).rules).toEqual(["input/path-traversal"]);
});
test.for(REQUESTS)("a URL that is given to %s is judged", (one) => {
  expect(outcomeOf(one).rules).toEqual(["input/ssrf"]);
});
test.for(GAPS)("input that goes into %s is a gap", (one) => expect(outcomeOf(one).coverage).toBe("partial"));
test.for(QUIET)("%s is quiet", (one) => expect(outcomeOf(one)).toEqual({ rules: [], coverage: "complete" }));

test.for([`append(os.Environ(), word + "=1")`, `[]string{"LD_PRELOAD=" + word}`])(
  "the environment %s can load code",
  (entries) => {
    expect(outcomeOf(["", `c := exec.Command("date"); c.Env = ${entries}; c.Run()`]).rules).toEqual([
      "input/code-injection",
    ]);
  },
);
