// What servers are put together with: schemas, flag parsers, data formats, dependency injection and helpers.
import { arg, defineLibrary, type Fingerprint, type Member } from "../define.ts";

/** zod 3 makes each kind of schema in a short function that names it. */
const ZOD_3 = [
  "String",
  "Number",
  "Boolean",
  "Null",
  "Undefined",
  "Any",
  "Unknown",
  "Never",
  "Array",
  "Object",
  "Union",
  "Intersection",
  "Tuple",
  "Record",
  "Lazy",
  "Literal",
  "Enum",
  "NativeEnum",
  "Optional",
  "Nullable",
];

const zod = defineLibrary(
  ["zod/*", "zod-to-json-schema"],
  { "z|v3|v4|core": { is: "" }, "ZodError|ZodRealError": {}, "**": { native: "zod" } },
  [
    { as: "", objectWith: ["ZodString", "ZodObject", "string", "object"] },
    // As CommonJS: the public modules of zod 4's core, mini and full forms, then that of zod 3.
    {
      as: "",
      functionWith: [".JSONSchemaGenerator", ".locales", ".regexes", "__esModule"],
      maxLength: 9_000,
      module: true,
    },
    {
      as: "",
      functionWith: [".ZodMiniISODuration", ".toJSONSchema", ".coerce", "__esModule"],
      maxLength: 9_000,
      module: true,
    },
    {
      as: "",
      functionWith: [".ZodISODuration", ".toJSONSchema", ".coerce", "__esModule"],
      maxLength: 9_000,
      module: true,
    },
    {
      as: "",
      functionWith: [".ostring", ".ZodFirstPartyTypeKind", ".late", "__esModule"],
      maxLength: 150_000,
      module: true,
    },
    { as: "$constructor", functionWith: ["Symbol.hasInstance", "_zod", "traits"], maxLength: 5_000 },
    { as: "zodToJsonSchema", functionWith: ["OpenAI may not support schemas with unions as roots"], maxLength: 6_000 },
    { as: "toJSONSchema", functionWith: ["__shared", "_idmap"], maxLength: 3_000 },
    ...ZOD_3.map(
      (kind): Fingerprint => ({
        as: kind.replace(/^./, (letter) => letter.toLowerCase()),
        functionWith: [`.Zod${kind}`, "typeName:", "new "],
        maxLength: 330,
      }),
    ),
  ],
);

const sharedCommand: Member = { native: "shared-command" };

const commander = defineLibrary(
  ["commander", "@commander-js/extra-typings", "cac", "sade"],
  {
    "": { native: "command" },
    "Command|createCommand|cac|CAC": { native: "command" },
    "Option|createOption|Argument": { native: "command-option" },
    "InvalidArgumentError|InvalidOptionArgumentError|CommanderError": { is: "Error", module: "globalThis" },
    "program.*": sharedCommand,
    "*": sharedCommand,
  },
  [
    { as: "Command", classWith: ["requiredOption", "parseAsync", "addCommand", "opts"] },
    { as: "Option", classWith: ["makeOptionMandatory", "attributeName"] },
  ],
);

const yargs = defineLibrary(
  ["yargs/*"],
  {
    "": { native: "yargs" },
    "Yargs|yargs": { is: "" },
    hideBin: { native: "hide-bin" },
    argv: { is: "argv", module: "yargs-parser" },
    "*": sharedCommand,
  },
  [{ as: "", classWith: ["demandCommand", "parseSync", "showHelpOnFail"] }],
);

const keeps: Member = { mixes: true, callbacks: "never" };
const decorator: Member = { native: "decorator" };

export default [
  zod,
  commander,
  yargs,
  defineLibrary(["minimist", "mri", "yargs-parser"], { "": { native: "minimist" }, argv: {} }),
  defineLibrary(["env-var"], { get: { native: "variable-reader" } }),
  defineLibrary(["meow", "cleye"], {
    "": { native: "flag-table" },
    cli: { native: "flag-table" },
    command: { native: "subcommand" },
  }),
  defineLibrary(
    ["yaml", "js-yaml"],
    { "parse|load|safeLoad": { native: "yaml", carries: arg(0), step: { kind: "decode" } }, "**": { mixes: true } },
    [
      { as: "", objectWith: ["load", "loadAll", "dump", "YAMLException"] },
      { as: "load", functionWith: ["expected a single document in the stream, but found more"], maxLength: 500 },
      { as: "", functionWith: [".safeLoadAll", ".YAMLException", ".exports.loadAll"], maxLength: 2_500, module: true },
      { as: "", functionWith: [".parseAllDocuments", ".LineCounter", ".visitAsync"], maxLength: 3_000, module: true },
    ],
  ),
  defineLibrary(
    ["json5", "jsonc-parser"],
    {
      parse: { is: "JSON.parse", module: "globalThis" },
      "**": { mixes: true },
    },
    [
      { as: "parse", functionWith: ["onLiteralValue", "onObjectBegin:", "Array.isArray("], maxLength: 1_800 },
      { as: "parseTree", functionWith: ["onLiteralValue", "onObjectBegin:", "colonOffset"], maxLength: 3_000 },
    ],
  ),
  defineLibrary(["ini", "toml", "@iarna/toml", "smol-toml"], { "**": { mixes: true } }, [
    { as: "decode", functionWith: [".bracketedArray", '"__proto__"'], maxLength: 3_500 },
  ]),
  defineLibrary(["tsyringe", "inversify"], {
    "container.*": { native: "container" },
    Container: { native: "container" },
    "inject|injectAll|multiInject": { native: "inject" },
    "injectable|singleton|scoped|autoInjectable|registry": decorator,
    "Lifecycle.*": { value: 0 },
    "instanceCachingFactory|delay": { carries: arg(0), callbacks: "never" },
  }),
  // These check a value without changing it, and the engine does not read what they check.
  defineLibrary(["@sinclair/typebox/*", "typebox/*", "arktype", "joi", "yup", "superstruct"], {
    "parse|assert": { carries: arg(1) },
    "**": keeps,
  }),
  defineLibrary(["effect"], {
    "Effect.*": { native: "effect" },
    "Effect.void": { value: null },
    pipe: { native: "pipe" },
    "Either|Option|Exit.isLeft|isRight|isSome|isNone|isSuccess|isFailure": { native: "has-tag" },
    "Data.TaggedError": { native: "tagged-error" },
    "Schema.decodeUnknown|decode": { native: "decode-task" },
    "Schema|Cause|Duration|Schedule|Predicate|Redacted.**": keeps,
  }),
  defineLibrary(["valibot", "@valibot/*"], { "*": { ...keeps, native: "valibot" }, "**": keeps }),
  defineLibrary(
    ["ajv/*", "ajv-formats"],
    { "**.compile": { native: "json-compile" }, "**.validate": { native: "json-validate" }, "**": keeps },
    [
      { as: "Ajv", classWith: ["addSchema", "addKeyword", "removeSchema", "compile"] },
      {
        as: "",
        functionWith: [".MissingRefError", "_addVocabularies", "_addDefaultMetaSchema"],
        maxLength: 4_000,
        module: true,
      },
      { as: "", functionWith: [".prototype.addMetaSchema", ".prototype.errorsText"], maxLength: 20_000, module: true },
      { as: "", functionWith: ["ajv-formats/dist/formats", ".fastFormats"], maxLength: 2_500, module: true },
    ],
  ),
  defineLibrary(["lodash/template", "lodash/template.js", "lodash-es/template", "lodash-es/template.js"], {
    "": { is: "template", module: "lodash" },
  }),
  defineLibrary(["lodash", "lodash-es/*", "lodash/*", "remeda", "underscore", "ramda", "es-toolkit/*"], {
    template: { effect: "template", text: arg(0) },
    "cloneDeep|clone|memoize|once|debounce|throttle|omit|omitBy|pick|pickBy|uniq|compact": {
      carries: arg(0),
      callbacks: "never",
    },
    set: { native: "set-at-path" },
    "merge|assign|extend": { is: "Object.assign", module: "globalThis" },
    "**": { mixes: true },
  }),
];
