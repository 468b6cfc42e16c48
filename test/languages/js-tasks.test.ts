// Work that is described with the `effect` library, and done when it is run.
import { expect, test } from "vitest";
import { check, reviewBody } from "../libraries/js-support.ts";

const PRELUDE = `
  import { Data, Effect, Either, pipe, Schema } from "effect";
  class Refused extends Data.TaggedError("Refused") {}
  const echo = (text) => Effect.sync(() => execSync("echo " + text));
  const checked = (text) => (/^\\w+$/.test(text) ? Effect.succeed(text) : Effect.fail(new Refused({ text })));`;

const generated = (body: string) => `await Effect.runPromise(Effect.gen(function* () { ${body} }))`;

check(
  "input/command-injection",
  [
    ["Effect.runSync(echo(value))", "shell"],
    ["echo(value)"],
    [generated("yield* echo(yield* Effect.succeed(value))"), "shell"],
    [generated("yield* echo(yield* checked(value))")],
    [generated("if (!/^\\w+$/.test(value)) yield* new Refused({}); yield* echo(value)")],
    [generated("yield* Effect.either(checked(value)); yield* echo(value)"), "shell"],
    [generated("if (Either.isLeft(yield* Effect.either(checked(value)))) return; yield* echo(value)")],
    [generated("yield* Effect.forEach([value], echo)"), "shell"],
    [generated("yield* echo((yield* Effect.all({ a: Effect.succeed(value) })).a)"), "shell"],
    [generated("yield* echo(yield* Schema.decodeUnknown(Schema.String)(value))"), "shell"],
    ["await Effect.runPromise(pipe(checked(value), Effect.flatMap(echo)))"],
    ["await Effect.runPromise(checked(value).pipe(Effect.catchAll((error) => echo(error.text))))", "shell"],
    [
      "await Effect.runPromise(Effect.tryPromise({ try: async () => execSync('echo ' + value), catch: String }))",
      "shell",
    ],
  ],
  PRELUDE,
);

test("work that is given to an undescribed step is not lost", () => {
  const { findings } = reviewBody("Effect.runSync(echo(value).pipe(Effect.delay(1)))", PRELUDE);
  expect(findings.map(({ rule }) => rule)).toContain("input/command-injection");
});
