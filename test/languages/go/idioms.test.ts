// Each idiom either carries the caller's text to a shell or does not, and the review has to say which.
import { describe, expect, test } from "vitest";
import { seriousFindings } from "../../engine/support.ts";
import { reviewTool } from "./support.ts";

type Idiom = [name: string, body: string, declarations?: string, imports?: string[]];

const CHECK = `var plain = regexp.MustCompile(\`^[[:alnum:]]+\\z\`)
func check(text string) error { if !plain.MatchString(text) { return errors.New("refused") }; return nil }`;
const RUNNER = `type Runner interface{ Run(string) }
type shell struct{}
func (shell) Run(text string) { run("echo " + text) }
type quiet struct{}
func (*quiet) Run(string) {}`;

const ARRIVES: Idiom[] = [
  ["Sprintf", 'run(fmt.Sprintf("echo %[2]s %[1]d", 1, word))'],
  ["%q, which is no shell quoting", 'run(fmt.Sprintf("echo %q", word))'],
  ["a builder", 'var b strings.Builder\nb.WriteString("echo ")\nfmt.Fprintf(&b, "%s", word)\nrun(b.String())'],
  ["bytes", 'run(string(append([]byte("echo "), word...)))'],
  [
    "a field behind a pointer",
    'j := &job{}\nfill(j, word)\nrun("echo " + j.inner.text)',
    "type job struct{ inner struct{ text string } }\nfunc fill(j *job, text string) { j.inner.text = text }",
  ],
  ["a pointer to a variable", 'var text string\np := &text\n*p = word\nrun("echo " + text)'],
  ["new with a value", 'p := new(word + "")\nrun("echo " + *p)'],
  [
    "an embedded struct",
    "o := outer{inner: &inner{}}\no.text = word\no.Go()",
    'type inner struct{ text string }\nfunc (i *inner) Go() { run("echo " + i.text) }\ntype outer struct{ sync.Mutex; *inner }',
  ],
  ["an interface", "var r Runner = shell{}\nr.Run(word)", RUNNER],
  [
    "an embedded interface",
    "holder{context.TODO(), shell{}}.Run(word)",
    `${RUNNER}\ntype holder struct{ context.Context; Runner }`,
  ],
  ["a method value", "f := shell{}.Run\nf(word)", RUNNER],
  ["a method expression", "shell.Run(shell{}, word)", RUNNER],
  [
    "a method of a named string",
    "Word(word).Say()",
    'type Word string\nfunc (w Word) Say() { run("echo " + string(w)) }',
  ],
  [
    "a method of a named function",
    'Step(func(t string) { run("echo " + t) }).Do(word)',
    "type Step func(string)\nfunc (s Step) Do(t string) { s(t) }",
  ],
  [
    "a named slice that grows itself",
    'var l List\nl.Add(word)\nrun("echo " + l[0])',
    "type List []string\nfunc (l *List) Add(t string) { *l = append(*l, t) }",
  ],
  [
    "a method meant for nil",
    "var s *safe\ns.Say(word)",
    'type safe struct{}\nfunc (s *safe) Say(t string) { if s == nil { run("echo " + t) } }',
  ],
  [
    "a type switch",
    'switch v := request.GetArguments()["word"].(type) {\ncase float64: run(fmt.Sprint(v))\ncase string: run("echo " + v)\n}',
  ],
  [
    "a list of any",
    'all, _ := request.GetArguments()["word"].([]any)\nfor _, one := range all { run("echo " + one.(string)) }',
  ],
  [
    "a generic function",
    'run("echo " + first([]string{word}))',
    "func first[T any](all []T) T { var zero T; if len(all) == 0 { return zero }; return all[0] }",
  ],
  [
    "a generic decoder",
    'in, _ := bind[input](request)\nrun("echo " + in.Text)',
    'type input struct{ Text string `json:"word"` }\nfunc bind[T any](r mcp.CallToolRequest) (T, error) { var v T; err := r.BindArguments(&v); return v, err }',
  ],
  [
    "a generic type",
    'b := &Box[string]{}\nb.Put(word)\nrun("echo " + b.held)',
    "type Box[T any] struct{ held T }\nfunc (b *Box[T]) Put(v T) { b.held = v }",
  ],
  [
    "JSON and back",
    'raw, _ := json.Marshal(request.Params.Arguments)\nvar in struct{ Word *string }\njson.Unmarshal(raw, &in)\nif in.Word != nil { run("echo " + *in.Word) }',
  ],
  [
    "named results",
    'text, _ := named(word)\nrun("echo " + text)',
    "func named(t string) (out string, err error) { out = t; return }",
  ],
  [
    "results as arguments",
    "both(pair(word))",
    'func pair(t string) (int, string) { return 1, t }\nfunc both(_ int, t string) { run("echo " + t) }',
  ],
  ["a swap", 'a, b := "x", word\na, b = b, a\nrun("echo " + a)'],
  ["variadic arguments", 'all("echo", word)', 'func all(words ...string) { run(strings.Join(words, " ")) }'],
  ["an error that is not tested", '_ = check(word)\nrun("echo " + word)', CHECK],
  ["an error that is only logged", 'if err := check(word); err != nil { log.Print(err) }\nrun("echo " + word)', CHECK],
  [
    "an error that is shadowed",
    'var err error\nif word != "" { err := check(word); _ = err }\nif err != nil { return err }\nrun("echo " + word)',
    CHECK,
  ],
  [
    "the way out of a failed call",
    'if _, err := os.ReadFile("/a"); err != nil { return err }\nif _, err := os.ReadFile("/b"); err != nil { run("echo " + word) }',
  ],
  ["defer", 'defer run("echo " + word)'],
  ["a goroutine and a channel", 'c := make(chan string)\ngo func() { c <- word }()\nrun("echo " + <-c)'],
  [
    "select",
    'c := make(chan string, 1)\nc <- word\nselect {\ncase <-ctx.Done(): return nil\ncase t := <-c: run("echo " + t)\n}',
  ],
  [
    "a worker that start-up left waiting",
    "jobs <- word",
    'var jobs = make(chan string)\nfunc init() { go func() { for { select { case t := <-jobs: run("echo " + t); case <-time.After(time.Second): } } }() }',
  ],
  ["fallthrough", 'switch 1 {\ncase 1: fallthrough\ncase 2: run("echo " + word)\n}'],
  ["goto", 'if word != "" { goto end }\nreturn nil\nend:\nrun("echo " + word)'],
  ["a labelled break", 'outer:\nfor { for { break outer } }\nrun("echo " + word)'],
  ["an iterator", 'for t := range func(yield func(string) bool) { yield(word) } { run("echo " + t) }'],
  [
    "a map of functions",
    'map[string]func(string){"a": func(t string) { run("echo " + t) }}[request.GetString("action", "")](word)',
  ],
  ["a sync.Map", 'var m sync.Map\nm.Store("k", word)\nv, _ := m.Load("k")\nrun("echo " + v.(string))'],
  ["a context", 'run("echo " + context.WithValue(ctx, key{}, word).Value(key{}).(string))', "type key struct{}"],
  [
    "a template",
    'var b bytes.Buffer\ntemplate.Must(template.New("").Parse("echo {{.Text}}")).Execute(&b, struct{ Text string }{word})\nrun(b.String())',
  ],
  ["reflection", 'reflect.ValueOf(run).Call([]reflect.Value{reflect.ValueOf("echo " + word)})'],
  ["arguments added to a command", 'c := exec.Command("sh")\nc.Args = append(c.Args, "-c", "echo "+word)\nc.Run()'],
  ["a shell's standard input", 'c := exec.Command("bash")\nc.Stdin = strings.NewReader("echo " + word)\nc.Run()'],
  ["a loop that refuses too little", "for _, r := range word { if r == ';' { return nil } }\nrun(\"echo \" + word)"],
];

const STOPS: Idiom[] = [
  ["an error that is returned", 'if err := check(word); err != nil { return err }\nrun("echo " + word)', CHECK],
  [
    "a wrapped error among results",
    'text, err := clean(word)\nif err != nil { return err }\nrun("echo " + text)',
    `${CHECK}\nfunc clean(t string) (string, error) { if err := check(t); err != nil { return t, fmt.Errorf("bad: %w", err) }; return t, nil }`,
  ],
  [
    "an error of the server's own type",
    'if err := own(word); err != nil { return err }\nrun("echo " + word)',
    `${CHECK}\ntype bad struct{}\nfunc (*bad) Error() string { return "" }\nfunc own(t string) error { if check(t) != nil { return &bad{} }; return nil }`,
  ],
  [
    "a sentinel",
    'if errors.Is(own(word), errBad) { return nil }\nrun("echo " + word)',
    `${CHECK}\nvar errBad = errors.New("bad")\nfunc own(t string) error { if check(t) != nil { return fmt.Errorf("%w", errBad) }; return nil }`,
  ],
  ["a panic", 'if check(word) != nil { panic("no") }\nrun("echo " + word)', CHECK],
  ["a number", 'n, _ := strconv.Atoi(word)\nrun(fmt.Sprintf("echo %v %d", n, request.GetInt("count", 1)))'],
  ["a text that parsed as a number", 'if _, err := strconv.Atoi(word); err != nil { return err }\nrun("echo " + word)'],
  ["a set", 'if !map[string]bool{"a": true, "b": true}[word] { return nil }\nrun("echo " + word)'],
  ["a set of empty structs", 'if _, ok := map[string]struct{}{"a": {}}[word]; !ok { return nil }\nrun("echo " + word)'],
  ["slices.Contains", 'if !slices.Contains([]string{"a", "b"}, word) { return nil }\nrun("echo " + word)'],
  ["a switch", 'switch word {\ncase "a", "b":\ndefault: return nil\n}\nrun("echo " + word)'],
  [
    "a loop over characters",
    "for _, r := range word { if !(r >= 'a' && r <= 'z' || unicode.IsDigit(r)) { return nil } }\nrun(\"echo \" + word)",
  ],
  [
    "a loop that sets a flag",
    "ok := true\nfor _, r := range word { switch { case r >= 'a' && r <= 'z': continue; default: ok = false } }\nif ok { run(\"echo \" + word) }",
  ],
  [
    "a loop over bytes",
    "for i := 0; i < len(word); i++ { c := word[i]; if c < 'a' || c > 'z' { return nil } }\nrun(\"echo \" + word)",
  ],
  [
    "a loop that filters",
    'var b strings.Builder\nfor _, r := range word { if unicode.IsLetter(r) { b.WriteRune(r) } }\nrun("echo " + b.String())',
  ],
  [
    "strings.Map",
    'run("echo " + strings.Map(func(r rune) rune { if unicode.IsLetter(r) { return r }; return -1 }, word))',
  ],
  ["quoting", `run("echo '" + strings.ReplaceAll(word, "'", \`'\\''\`) + "'")`],
  [
    "a copy of a struct",
    'a := job{"x"}\nb := a\nb.text = word\nrun("echo " + a.text)',
    "type job struct{ text string }",
  ],
  [
    "a receiver that is a copy",
    'a := job{"x"}\na.set(word)\nrun("echo " + a.text)',
    "type job struct{ text string }\nfunc (j job) set(t string) { j.text = t }",
  ],
  [
    "a slice that another was made from",
    'a := []string{"echo"}\nb := a\nb = append(b, word)\nrun(strings.Join(a, " "))',
  ],
  ["a shadowed variable", 'text := "x"\nif true { text := word; _ = text }\nrun("echo " + text)'],
  ["the other implementation", 'var r Runner = &quiet{}\nr.Run(word)\nrun("true")', RUNNER],
  [
    "iota",
    'if second == 2 && third == 4 { run("true") } else { run("echo " + word) }',
    "const ( first = 1 << iota; second; third )",
  ],
  [
    "zero values",
    'var z struct{ n int; s string; m map[string]bool; l []int }\nif z.n == 0 && z.s == "" && !z.m["a"] && z.l == nil { run("true") } else { run("echo " + word) }',
  ],
];

function outcome([, body, declarations, imports]: Idiom) {
  const review = reviewTool(body, declarations, imports);
  const [tool] = review.map.tools;
  const injections = seriousFindings(review).filter(({ rule }) => rule === "input/command-injection");
  return {
    coverage: tool?.coverage,
    runs: tool?.effects.some(({ kind }) => kind === "shell"),
    found: injections.flatMap(({ parameters }) => parameters).map((name) => name.replace("[]", "")),
  };
}

describe("input arrives through", () => {
  test.each(ARRIVES)("%s", (...idiom) =>
    expect(outcome(idiom)).toEqual({ coverage: "complete", runs: true, found: ["word"] }),
  );
});

describe("input is stopped by", () => {
  test.each(STOPS)("%s", (...idiom) => expect(outcome(idiom)).toEqual({ coverage: "complete", runs: true, found: [] }));
});

describe("input is never lost silently", () => {
  const LOST: Idiom[] = [
    ["in a library's struct", "other.Send(&other.Message{Text: word})", "", ["example.org/other"]],
    ["in a receiver", "m := other.Message{}\nm.Inner.Text = word\nm.Send()", "", ["example.org/other"]],
    ["in a function with no body", "assembled(word)", "func assembled(text string)"],
  ];
  test.each(LOST)("%s", (_, body, declarations, imports) => {
    expect(reviewTool(body, declarations, imports).map.tools[0]?.gaps).toMatchObject([{ parameters: ["word"] }]);
  });

  test("behind a pointer that a library fills", () => {
    const review = reviewTool('var out struct{ Text string }\nother.Decode(word, &out)\nrun("echo " + out.Text)', "", [
      "example.org/other",
    ]);
    expect(review.findings).toContainEqual(
      expect.objectContaining({ rule: "input/command-injection", confidence: "low" }),
    );
  });
});
