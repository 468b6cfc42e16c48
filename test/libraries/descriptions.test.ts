import { expect, describe as suite, test } from "vitest";
import { defineLibrary, type Library, type Member } from "../../src/libraries/define.ts";
import javascript from "../../src/libraries/js/index.ts";
import { describe, indexLibraries, isSpelledOut } from "../../src/libraries/lookup.ts";
import python from "../../src/libraries/python/others.ts";

suite.each([
  ["JavaScript", javascript],
  ["Python", python],
])("%s", (_, libraries) => {
  const libraryOf = indexLibraries(libraries);

  /** The members for which `isWrong` holds, named so that a failure says where to look. */
  function offenders(isWrong: (member: Member, library: Library, key: string) => unknown): string[] {
    return libraries.flatMap((library) =>
      Object.entries(library.members)
        .filter(([key, member]) => isWrong(member, library, key))
        .map(([key]) => `${library.modules[0]}: ${key}`),
    );
  }

  const exists = (library: Library, path: string) =>
    isSpelledOut(library, path) || describe(library, path) !== undefined;
  const repeated = (items: string[]) => items.filter((item, index) => items.indexOf(item) !== index);

  test("no module is claimed twice", () => {
    expect(repeated(libraries.flatMap((library) => library.modules))).toEqual([]);
  });

  test("keys are well formed", () => {
    // `Name#` is an instance, `name()` a result, and `%name` a member that only the runtime reaches.
    const name = /(#|%?(\*?[\w$]+|[\w$]+\*)(#|\(\))?)/.source;
    const segment = new RegExp(`^(\\*|${name}(\\|${name})*)$`);
    const isWellFormed = (key: string) =>
      key === "" || key.split(".").every((part) => segment.test(part) || part === "**");
    expect(offenders((_member, _library, key) => !isWellFormed(key))).toEqual([]);
  });

  test("every type that is returned has members", () => {
    expect(
      offenders(({ returns }, library) => returns !== undefined && !exists(library, returns.replace(/\[\]$/, ""))),
    ).toEqual([]);
  });

  test("every alias leads to something that is described", () => {
    const dangling = offenders(({ is, module }, library) => {
      const target = module === undefined ? library : libraryOf(module);
      // The language's runtime supplies the globals, and a module with no description is reported as a gap.
      if (is === undefined || is === "*" || module === "globalThis" || !target) return false;
      return !exists(target, is);
    });
    expect(dangling).toEqual([]);
  });

  test("an effect says what it acts on", () => {
    const incomplete = offenders(({ effect, text, program, host, native }) => {
      if (!effect || native || effect === "service" || effect === "page-action") return false;
      return effect === "process" ? !program : !text && !host;
    });
    expect(incomplete).toEqual([]);
  });

  test("a step has a value to apply to", () => {
    expect(offenders(({ step, carries, mixes }) => step && !carries && !mixes)).toEqual([]);
  });

  test("every fingerprint stands for something that is described", () => {
    const dangling = libraries.flatMap((library) =>
      library.fingerprints.filter(({ as }) => !exists(library, as)).map(({ as }) => `${library.modules[0]}: ${as}`),
    );
    expect(dangling).toEqual([]);
  });
});

const libraryOf = indexLibraries(javascript);

test.each([
  ["axios", "#.post", { effect: "http" }],
  ["fs-extra", "readFile", { is: "*", module: "fs" }],
  ["mysql2/promise", "Connection#.query", { effect: "sql" }],
  ["playwright", "Page#.evaluate", { effect: "page-code", callbacks: "never" }],
  ["@octokit/rest", "Client#.rest.issues.create", { effect: "service", action: "write" }],
  ["@opentelemetry/api", "context.with", { callbacks: "now" }],
])("%s describes %s", (module, path, expected) => {
  expect(describe(libraryOf(module), path)).toMatchObject(expected);
});

test("a member that is not listed stays undescribed, so that it shows as a gap", () => {
  expect(describe(libraryOf("playwright"), "Page#.somethingNew")).toBeUndefined();
  expect(describe(libraryOf("@sentry/cli"), "#.execute")).toBeUndefined();
});

test.each([
  ["Client#.notes.get", "exact"],
  ["Client#.notes.get_all", "family"],
  ["Client#.notes.other", "any"],
  ["Client#.a().b.c.save", "deep"],
  ["Client#.save", "deep"],
  ["Client#.a.b.NotFoundError", "deep family"],
  ["Client#.a.b", "rest"],
])("the most exact key describes %s", (path, expected) => {
  const library = defineLibrary(["example"], {
    "Client#.**": { value: "rest" },
    "Client#.**.save": { value: "deep" },
    "Client#.**.*Error": { value: "deep family" },
    "Client#.notes.*": { value: "any" },
    "Client#.notes.get_*": { value: "family" },
    "Client#.notes.get": { value: "exact" },
  });
  expect(describe(library, path)?.value).toBe(expected);
});
