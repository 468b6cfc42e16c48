// Ways through the language and Node's own modules on which input must not be lost.
import { expect, test } from "vitest";
import { check, reviewBody } from "../libraries/js-support.ts";

const PRELUDE = `
  import { Worker, isMainThread, workerData } from "node:worker_threads";
  import { pipeline } from "node:stream/promises";
  import { Readable } from "node:stream";
  import querystring from "node:querystring";
  import util from "node:util";
  import * as v from "valibot";
  import Joi from "joi";
  import Ajv from "ajv";
  import { parse, quote } from "shell-quote";
  const run = (text) => execSync("echo " + text);`;

const lost = (...bodies: string[]) => bodies.map((body): [string, string] => [body, "shell"]);

check(
  "input/command-injection",
  [
    ...lost(
      "run(structuredClone({ value }).value)",
      "run(JSON.parse(JSON.stringify({ a: value })).a)",
      "run(Object.fromEntries(new URLSearchParams({ a: value })).a)",
      "run(querystring.parse(value).a)",
      "run(Object.groupBy([value], () => 'a').a[0])",
      "const { promise, resolve } = Promise.withResolvers(); resolve(value); run(await promise)",
      "try { throw new Error('no', { cause: value }); } catch (error) { run(error.cause); }",
      "run(String.raw`#{value}`)",
      "run(util.format('%s', value))",
      "run(new TextDecoder().decode(new TextEncoder().encode(value)))",
      "run(Buffer.from(value, 'base64').toString())",
      "run([...value.matchAll(/(.+)/g)][0][1])",
      "run(/(?<name>.+)/.exec(value).groups.name)",
      "process.env.NOTE = value; run(process.env.NOTE)",
      "globalThis.note = value; run(globalThis.note)",
      "run(new WeakRef({ value }).deref().value)",
      "run(Reflect.apply((text) => text, null, [value]))",
      "run(new Map([['a', value]]).values().next().value)",
      "run([value].values().map((one) => one).toArray()[0])",
      "for await (const one of Readable.from([value])) run(one)",
      "run((await Promise.allSettled([value]))[0].value)",
      "run(path.parse(value).name)",
      "run(new Headers({ a: value }).get('a'))",
      "const form = new FormData(); form.set('a', value); run(form.get('a'))",
      "run(parse(value).join(' '))",
      "run(v.parse(v.string(), value))",
      "run(v.safeParse(v.object({ a: v.string() }), { a: value }).output.a)",
      "run(Joi.object({ a: Joi.string() }).validate({ a: value }).value.a)",
      "run(z.object({ a: z.string().catch('') }).parse({ a: value }).a)",
      "run(z.tuple([z.string()]).parse([value])[0])",
    ),
    ["run(quote([value]))"],
    ["run(v.parse(v.picklist(['a', 'b']), value))"],
    ["run(v.parse(v.pipe(v.string(), v.regex(/^\\w+$/)), value))"],
    ["run(v.parse(v.object({ a: v.number() }), { a: value }).a)"],
    ["const { error } = Joi.string().alphanum().validate(value); if (error) refuse(); run(value)"],
    [
      "if (!new Ajv().compile({ type: 'object', properties: { a: { type: 'string', pattern: '^[a-z]+$' } } })({ a: value })) refuse(); run(value)",
    ],
    ["run(z.record(z.string(), z.string().regex(/^\\w+$/)).parse(JSON.parse(value)).a)"],
    ["for (const key of Object.keys(z.record(z.string().regex(/^\\w+$/), z.any()).parse(JSON.parse(value)))) run(key)"],
    ["run(z.string().check(z.regex(/^\\w+$/)).parse(value))"],
    ["run(z.string().nanoid().parse(value))"],
    ["run(z.hostname().parse(value))"],
    ["run(z.object({ a: z.string() }).refine(({ a }) => /^\\w+$/.test(a)).parse({ a: value }).a)"],
    [
      "run(z.object({ a: z.string().optional(), b: z.string().optional() }).transform(({ a, b }) => ({ a: a ?? b ?? '' })).refine(({ a }) => /^\\w+$/.test(a)).parse({ a: value, b: other }).a)",
    ],
    [
      "run(z.object({ a: z.string() }).and(z.object({ b: z.string() }).refine(({ b }) => /^\\w+$/.test(b))).parse({ a: '', b: value }).b)",
    ],
    [
      "run(z.preprocess((given) => given, z.object({ a: z.string() })).pipe(z.object({ a: z.string().regex(/^\\w+$/) })).parse({ a: value }).a)",
    ],
    ["run(z.lazy(() => z.string().regex(/^\\w+$/)).parse(value))"],
    ["run(z.tuple([z.number()]).parse([value])[0])"],
    ["if (value.length > 0 && ![...value].every((one) => /[a-z]/.test(one))) refuse(); run(value)"],
    ["if (value !== value.replace(/[^\\w]/g, '')) refuse(); run(value)"],
    ["if (value.search(/[^\\w]/) !== -1) refuse(); run(value)"],
    ['if (encodeURIComponent(value) !== value) refuse(); execSync(`echo "#{value}"`)'],
    ["if (!Object.hasOwn({ a: 1 }, value)) refuse(); run(value)"],
    ["if (!new RegExp(`^(#{['a', 'b'].join('|')})$`).test(value)) refuse(); run(value)"],
    ["run(value.match(/^[\\w-]+/)?.[0] ?? '')"],
    ["run(new Date(value).toISOString())"],
  ],
  PRELUDE,
);

test.each([
  ["const steps = (function* () { run(yield); })(); steps.next(); steps.next(value)", /generator/],
  ["new Worker('./work.js', { workerData: { value } })", /worker thread/],
  ["new Worker('./work.js').postMessage(value)", /worker thread/],
])("%s is said not to be followed", (body, what) => {
  expect(reviewBody(body, PRELUDE).doubts).toEqual([expect.stringMatching(what)]);
});
