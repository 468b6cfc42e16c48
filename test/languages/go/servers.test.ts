// How a Go program is found, started and reached.
import { describe, expect, test } from "vitest";
import type { ServerMap } from "../../../src/model/server-map.ts";
import { mapFiles, program, reviewFiles } from "./support.ts";

const HANDLER = `func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) { return mcp.NewToolResultText("ok"), nil }`;
const adds = (name: string) => `s.AddTool(mcp.NewTool(${name}), ${HANDLER})`;
const serving = (start: string, declarations = "", imports: string[] = [], name = '"tool"') =>
  program(`${declarations}\nfunc main() {\ns := server.NewMCPServer("s", "1")\n${adds(name)}\n${start}\n}`, imports);
const stdio = (name: string, declarations = "", imports: string[] = []) =>
  serving("server.ServeStdio(s)", declarations, imports, name);
const namesIn = ({ tools }: ServerMap) => tools.map(({ name, conditional }) => (conditional ? `${name}?` : name));

describe("entry points", () => {
  test("each program that is a server gets a map, and examples and other commands get none", () => {
    const maps = mapFiles({
      "cmd/one/main.go": stdio('"one"'),
      "cmd/two/main.go": stdio('"two"'),
      "cmd/migrate/main.go": "package main\nfunc main() {}\n",
      "examples/three/main.go": stdio('"three"'),
    });
    expect(maps.map(namesIn).sort()).toEqual([["one"], ["two"]]);
  });

  test("build constraints and file names pick the files of a Linux build", () => {
    const named = (name: string, head = "") => `${head}package main\nconst name = "${name}"\n`;
    const { map } = reviewFiles({
      "a_windows.go": named("windows"),
      "b.go": named("tagged", "//go:build linux && extra\n\n"),
      "c.go": named("old", "// +build darwin\n\n"),
      "d.go": named("plain", "//go:build !windows && (amd64 || arm64)\n\n"),
      "main.go": stdio("name"),
    });
    expect(namesIn(map)).toEqual(["plain"]);
  });

  test("packages are initialised after their imports, through a module that is replaced by a folder", () => {
    const { map } = reviewFiles({
      "go.mod": 'module example.org/server\nreplace (\n\t"example.org/names" v1.0.0 => ./third/names // local\n)\n',
      "third/names/names.go": 'package names\nvar Name = first + "b"\nconst first = "a"\nfunc init() { Name += "c" }\n',
      "main.go": stdio("names.Name", 'func init() { names.Name += "d" }', ["example.org/names"]),
    });
    expect(namesIn(map)).toEqual(["abcd"]);
  });

  test("a file that does not parse is named, and the rest is reviewed", () => {
    const review = reviewFiles({ "broken.go": "package main\nfunc other( {\n", "main.go": stdio('"tool"') });
    expect(namesIn(review.map)).toEqual(["tool"]);
    expect(review.map.blindSpots.map(({ what }) => what)).toEqual(["broken.go"]);
    expect(review.verdict).toBe("inconclusive");
  });

  test("a byte order mark and CRLF change nothing", () => {
    const { map } = reviewFiles({ "main.go": `\uFEFF${stdio('"tool"').replaceAll("\n", "\r\n")}` });
    expect([namesIn(map), map.blindSpots]).toEqual([["tool"], []]);
  });

  test("a library that is handed the server may add tools, which the review says", () => {
    const review = reviewFiles({
      "main.go": serving("extras.Register(s)\nserver.ServeStdio(s)", "", ["github.com/Azure/mcp-things/extras"]),
    });
    expect(review.map.blindSpots).toMatchObject([{ why: expect.stringContaining("extras.Register") }]);
  });

  test("a tool that is added when a client connects is found", () => {
    const hook = `hooks := &server.Hooks{}\nhooks.AddOnRegisterSession(func(context.Context, server.ClientSession) { ${adds('"late"')} })`;
    expect(namesIn(reviewFiles({ "main.go": serving(`${hook}\nserver.ServeStdio(s)`) }).map)).toEqual(["tool", "late"]);
  });

  test("a loop that reads until an error ends", () => {
    const loop =
      "r := csv.NewReader(os.Stdin)\nfor { if _, err := r.Read(); err == io.EOF { break } }\nserver.ServeStdio(s)";
    expect(reviewFiles({ "main.go": serving(loop, "", ["encoding/csv"]) }).map.transports).toMatchObject([
      { kind: "stdio" },
    ]);
  });

  test("a handler inside an undescribed wrapper is followed by its shape", () => {
    const handler = 'func(in struct{ Path string `json:"path"` }) error { return os.Remove("/srv/" + in.Path) }';
    const code = `func main() { mcp.AddTool(mcpkit.Server(), &mcp.Tool{Name: "remove"}, mcpkit.Wrap(${handler})) }`;
    const imports = ["os", "example.org/mcpkit", "github.com/modelcontextprotocol/go-sdk/mcp"];
    const { map, findings } = reviewFiles({
      "main.go": `package main\n${imports.map((path) => `import "${path}"\n`).join("")}${code}`,
    });
    expect(map.tools).toMatchObject([{ name: "remove", confidence: "medium" }]);
    expect(findings).toContainEqual(expect.objectContaining({ rule: "input/path-traversal", parameters: ["path"] }));
  });
});

describe("settings", () => {
  const optional = (test: string) => `if ${test} { ${adds('"extra"')} }\nserver.ServeStdio(s)`;
  const CASES: [string, string, string[], string][] = [
    ["os", optional('os.Getenv("EXTRA") == "1"'), [], "EXTRA"],
    ["flag", `on := flag.Bool("extra", false, "")\nflag.Parse()\n${optional("*on")}`, [], "--extra"],
    [
      "cobra",
      `root := &cobra.Command{Use: "s"}
      serve := &cobra.Command{Use: "serve", Run: func(c *cobra.Command, _ []string) { on, _ := c.Flags().GetBool("extra")\n${optional("on")} }}
      root.PersistentFlags().BoolP("extra", "e", false, "")\nroot.AddCommand(serve)\nroot.Execute()`,
      ["github.com/spf13/cobra"],
      "--extra",
    ],
    [
      "viper",
      `viper.SetEnvPrefix("app")\nviper.AutomaticEnv()\n${optional('viper.GetBool("extra")')}`,
      ["github.com/spf13/viper"],
      "APP_EXTRA",
    ],
    [
      "urfave/cli",
      `(&cli.App{Flags: []cli.Flag{&cli.BoolFlag{Name: "extra"}}, Action: func(c *cli.Context) error { ${optional('c.Bool("extra")')}\nreturn nil }}).Run(os.Args)`,
      ["github.com/urfave/cli/v2"],
      "--extra",
    ],
    [
      "env",
      `var c struct{ On bool \`env:"EXTRA" envDefault:"false"\` }\nenv.Parse(&c)\n${optional("c.On")}`,
      ["github.com/caarlos0/env/v11"],
      "EXTRA",
    ],
  ];
  test.each(CASES)("%s turns a tool on", (_, start, imports, setting) => {
    const { map } = reviewFiles({ "main.go": serving(start, "", imports) });
    expect(namesIn(map)).toEqual(["tool", "extra?"]);
    expect(map.tools[1]?.settings).toContain(setting);
  });
});

describe("listeners", () => {
  const rulesOf = (start: string, imports: string[] = [], version = "v0.40.0") => {
    const files = {
      "go.mod": `module example.org/server\nrequire github.com/mark3labs/mcp-go ${version}\n`,
      "main.go": serving(start, "", imports),
    };
    const { findings, map } = reviewFiles(files);
    expect(map.transports.map(({ listener }) => listener?.reaches)).toEqual(["tools"]);
    return findings.filter(({ confidence }) => confidence !== "low").map(({ rule }) => rule);
  };
  const MCP = "server.NewStreamableHTTPServer(s)";

  test("the address decides who can connect", () => {
    expect(rulesOf(`${MCP}.Start(":" + strconv.Itoa(80))`)).toContain("transport/all-interfaces");
    expect(rulesOf(`${MCP}.Start(net.JoinHostPort("::1", "80"))`)).not.toContain("transport/all-interfaces");
  });

  test("the SDK checks Host from the release that added it, unless that is turned off", () => {
    const start = (options = "") => `server.NewStreamableHTTPServer(s${options}).Start("127.0.0.1:80")`;
    expect(rulesOf(start(), [], "v0.55.0")).toContain("transport/dns-rebinding");
    expect(rulesOf(start(), [], "v0.56.0")).not.toContain("transport/dns-rebinding");
    expect(rulesOf(start(", server.WithDisableLocalhostProtection(true)"), [], "v0.56.0")).toContain(
      "transport/dns-rebinding",
    );
  });

  const ROUTERS: [string, string[], (refusal: boolean) => string][] = [
    [
      "chi",
      ["github.com/go-chi/chi/v5"],
      (refuses) => `r := chi.NewRouter()
      r.Route("/api", func(r chi.Router) {
        r.Use(func(next http.Handler) http.Handler { return http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
          if q.Header.Get("X-Api-Key") != "fixed-word" { ${refuses ? "return" : ""} }
          next.ServeHTTP(w, q) }) })
        r.Mount("/mcp", ${MCP})
      })
      http.ListenAndServe(":80", r)`,
    ],
    [
      "gin",
      ["github.com/gin-gonic/gin"],
      (refuses) => `r := gin.New()
      r.Use(func(c *gin.Context) { if c.GetHeader("X-Api-Key") != "fixed-word" { ${refuses ? "c.AbortWithStatus(401)" : ""}; return }; c.Next() })
      r.Any("/mcp", gin.WrapH(${MCP}))
      r.Run()`,
    ],
    [
      "echo",
      ["github.com/labstack/echo/v4"],
      (refuses) => `e := echo.New()
      e.Use(func(next echo.HandlerFunc) echo.HandlerFunc { return func(c echo.Context) error {
        if c.Request().Header.Get("X-Api-Key") != "fixed-word" { ${refuses ? "return nil" : ""} }
        return next(c) } })
      e.POST("/mcp", echo.WrapHandler(${MCP}))
      e.Start(":80")`,
    ],
    [
      "the SDK's own middleware",
      [],
      (
        refuses,
      ) => `s.Use(func(next server.ToolHandlerFunc) server.ToolHandlerFunc { return func(ctx context.Context, q mcp.CallToolRequest) (*mcp.CallToolResult, error) {
        if key, _ := ctx.Value("key").(string); key != "fixed-word" { ${refuses ? 'return nil, errors.New("no")' : ""} }
        return next(ctx, q) } })
      server.NewStreamableHTTPServer(s, server.WithHTTPContextFunc(func(ctx context.Context, q *http.Request) context.Context {
        return context.WithValue(ctx, "key", q.Header.Get("Authorization")) })).Start(":80")`,
    ],
  ];
  test.each(ROUTERS)("a key checked in %s counts only where the request is refused", (_, imports, start) => {
    expect(rulesOf(start(true), imports)).not.toContain("transport/no-authentication");
    expect(rulesOf(start(false), imports)).toContain("transport/no-authentication");
  });
});

describe("other frameworks", () => {
  test("a result whose IsError points at false is no error", () => {
    const source = `package main
import "example.test/mcpkit"
func main() {
  no := false
  mcpkit.NewServer().AddTool("ping", "Answers.", func() *mcpkit.Result { return &mcpkit.Result{IsError: &no} })
}`;
    expect(reviewFiles({ "main.go": source }).map.tools).toMatchObject([{ name: "ping", coverage: "complete" }]);
  });

  test("kong gives a command's Run what its parameters' types ask for", () => {
    const code = `type Globals struct{ Name string }
type Stdio struct{}
type Web struct{}
func made(name string) *server.MCPServer { s := server.NewMCPServer("s", "1"); ${adds("name")}; return s }
func (c *Stdio) Run(ctx context.Context, globals *Globals) error { return server.ServeStdio(made(globals.Name)) }
func (c *Web) Run(globals *Globals) error { return server.NewSSEServer(made(globals.Name)).Start(":80") }
var cli struct {
  Stdio Stdio \`cmd:""\`
  HTTP Web \`cmd:""\`
}
func main() { parsed := kong.Parse(&cli); parsed.Run(&Globals{Name: "bound"}) }`;
    const { map } = reviewFiles({ "main.go": program(code, ["github.com/alecthomas/kong"]) });
    expect(namesIn(map)).toEqual(["bound"]);
    expect(map.transports.map(({ kind, conditional }) => [kind, conditional])).toEqual([
      ["stdio", false],
      ["sse", true],
    ]);
  });

  test.each([
    ["stdio.NewStdioServerTransport()", "stdio", []],
    ['web.NewHTTPTransport("/mcp").WithAddr("127.0.0.1:80")', "streamable-http", ["transport/dns-rebinding"]],
  ])("mcp-golang serves its tools over %s", (transport, kind, rules) => {
    const source = `package main
import (
  "os/exec"
  sdk "github.com/metoro-io/mcp-golang"
  "github.com/metoro-io/mcp-golang/transport/stdio"
  web "github.com/metoro-io/mcp-golang/transport/http"
)
type Input struct { Word string \`json:"word"\` }
func greet(input Input) (*sdk.ToolResponse, error) {
  exec.Command("sh", "-c", "echo " + input.Word).Run()
  return sdk.NewToolResponse(sdk.NewTextContent(input.Word)), nil
}
func main() {
  s := sdk.NewServer(${transport}, sdk.WithName("greeter"))
  s.RegisterTool("greet", "Greets a user.", greet)
  s.Serve()
  select {}
}`;
    const { map, findings } = reviewFiles({ "main.go": source });
    expect(map).toMatchObject({
      name: "greeter",
      tools: [{ name: "greet", coverage: "complete" }],
      transports: [{ kind }],
    });
    expect(findings.map(({ rule }) => rule)).toEqual(expect.arrayContaining(["input/command-injection", ...rules]));
  });
});

test("tools that are read back from the server can be removed by what they say", () => {
  const code = `func main() {
    s := server.NewMCPServer("s", "1")
    for _, name := range []string{"get_note", "drop_note"} {
      s.AddTool(mcp.NewTool(name), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) { return nil, nil })
    }
    for name, listed := range s.ListTools() {
      if strings.HasPrefix(listed.Tool.Name, "drop") { s.DeleteTools(name) }
    }
    server.ServeStdio(s)
  }`;
  const { tools } = reviewFiles({ "main.go": program(code) }).server;
  expect(tools.filter(({ conditional }) => !conditional).map(({ name }) => name)).toEqual(["get_note"]);
});

test("a server of ThinkInAIXYZ/go-mcp has its arguments, enums and listener judged", () => {
  const library = "github.com/ThinkInAIXYZ/go-mcp";
  const code = `package main
  import ("context"; "os"; "os/exec"; "${library}/protocol"; "${library}/server"; "${library}/transport")
  type Input struct {
    Name string \`json:"name"\`
    Kind string \`json:"kind" enum:"a,b"\`
  }
  func handle(_ context.Context, request *protocol.CallToolRequest) (*protocol.CallToolResult, error) {
    input := new(Input)
    if err := protocol.VerifyAndUnmarshal(request.RawArguments, &input); err != nil { return nil, err }
    exec.Command("sh", "-c", "echo " + input.Kind).Run()
    return nil, os.Remove("/var/a/" + input.Name)
  }
  func main() {
    way, _ := transport.NewSSEServerTransport("127.0.0.1:80")
    s, _ := server.NewServer(way)
    tool, _ := protocol.NewTool("drop_note", "Drops a note", Input{})
    s.RegisterTool(tool, handle)
    s.Run()
  }`;
  const { findings, server } = reviewFiles({ "main.go": code });
  expect(server.tools).toMatchObject([
    { name: "drop_note", coverage: "complete", inputSchema: { properties: { name: {} } } },
  ]);
  expect(
    findings
      .filter(({ severity }) => /critical|high/.test(severity))
      .map(({ rule }) => rule)
      .sort(),
  ).toEqual(["input/path-traversal", "transport/dns-rebinding"]);
});

test("a reader that closes its client when its input ends has not done so at start-up", () => {
  const client = `type client struct{ closed bool }
func (c *client) read(lines chan error) {
	for {
		if err := <-lines; err != nil {
			c.closed = true
			return
		}
	}
}`;
  const start = `c, lines := &client{}, make(chan error, 1)
lines <- errors.New("no header")
go c.read(lines)
if c.closed { os.Exit(1) }
server.ServeStdio(s)`;
  expect(reviewFiles({ "main.go": serving(start, client) }).map.transports.map(({ kind }) => kind)).toEqual(["stdio"]);
});
