// Code that works over an answer is left out only where it provably does nothing but compute.
import { expect, test } from "vitest";
import { reviewTool } from "./support.ts";

/** The first call shows that `format` is dear. The second takes the other way through it. */
function toolWith(inner: string, declarations = "") {
  const { map } = reviewTool(
    `response, _ := http.Get("https://a.test"); body, _ := io.ReadAll(response.Body)
    format(string(body), false); format(string(body), true); run(kept)`,
    `var kept = "date"
    ${declarations}
    func inner(text string) string { ${inner}; return text }
    func format(text string, deep bool) string {
      for i := 0; i < 40; i++ { text = strings.TrimSpace(text) }
      if deep { return inner(text) }
      return text
    }`,
  );
  const [tool] = map.tools;
  return {
    ran: tool?.ran?.length,
    coverage: tool?.coverage,
    effects: tool?.effects.map(({ kind, text }) => `${kind} ${text}`),
  };
}

test("a call that only computes is left out, and the tool is still complete", () => {
  const [computing, acting] = [toolWith("text = strings.ToUpper(text)"), toolWith(`os.Remove("/var/a")`)];
  expect(computing.coverage).toBe("complete");
  expect(computing.ran).toBe((acting.ran ?? 0) - 1);
});

test.for([
  ["a library's call", `os.Remove("/var/a")`, ""],
  ["a method", "Cleaner{}.Tidy()", `type Cleaner struct{}\nfunc (Cleaner) Tidy() { os.Remove("/var/a") }`],
  ["a function in a variable", "hook()", `var hook = func() { os.Remove("/var/a") }`],
  ["a library's function as a value", `remove := os.Remove; remove("/var/a")`, ""],
])("an effect behind %s is seen", ([, inner = "", declarations]) => {
  expect(toolWith(inner, declarations).effects).toContain("file /var/a");
});

test("a write to a package's variable is seen", () => {
  expect(toolWith(`kept = "uptime"`).effects).toContain("shell uptime");
});
