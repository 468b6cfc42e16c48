// Members that a description covers only by its catch-all. Their names and arguments may show that they do more.
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks, isInput, type Mark, marksOf } from "../../../engine/core/marks.ts";
import { mix } from "../../../engine/core/text.ts";
import {
  type Call,
  closureOf,
  type External,
  externalOf,
  MISSING,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { callLater } from "../../../engine/library/callbacks.ts";
import { nameOf } from "../../../engine/library/externals.ts";
import { givenTo } from "../../../engine/library/select.ts";
import { isPowerful } from "../../../engine/library/unresolved.ts";
import { arg } from "../../../libraries/define.ts";
import { lastName, memberOf, type Natives, record } from "./support.ts";

const USES_FILES =
  /^(read|write|load|save|dump|export|download|upload)(_|[A-Z]|$)|^open_|(^|_)(from|to)_(file|path|disk|dir|folder|url|pretrained)|(From|To)File$|File(System)?Loader$/;
const NAMES_PLACE =
  /^(file_?(name|path)|path|fname|(out(put)?|dest|local|cache|persist|save)_?(file|path|dir|directory|folder)|outfile|directory|write_to)$/;
const MOVES_FILE =
  /^(upload|download|attach)(_(file|folder|dir|directory|attachment|artifact)s?)?$|_(from|to)_(file|path|disk)$/;
const NAMES_LOCAL_PLACE = /^(local|out(put)?|save)_?(file|path|dir|directory|folder)$/;
const TAKES_ADDRESS = /^(from_url|(Async)?(Elasticsearch|OpenSearch)|Jenkins|JIRA|Jira|Confluence|Gitlab)$/;
const ADDRESSES = ["base_url", "api_base", "endpoint_url", "endpoint", "url", "server", "host", "hosts"];

/** Input as a text. A library's own object, such as an image, is no name of a file. */
const inputIn = (m: Machine, values: Value[]) =>
  values
    .flatMap((value) => m.options(value))
    .flatMap(({ value }) =>
      externalOf(value) || (value instanceof Unknown && value.type === "number") ? [] : marksOf(m, value),
    )
    .filter(({ chain }) => chain.steps.at(-1)?.kind !== "inert")
    .filter(isInput);

const keywords = ({ named = new Map() }: Call, names: RegExp): Value[] =>
  [...named].filter(([key]) => names.test(key)).map(([, value]) => value);

function namedAsFiles(m: Machine, call: Call, external: External): Mark[] {
  const [first, ...others] = USES_FILES.test(lastName(external)) ? call.args : [];
  return [...inputIn(m, [first, ...keywords(call, NAMES_PLACE)]), ...inputIn(m, others).filter(isPowerful)];
}

/** A path that a vendor's client is given is most often one at its service, unless the call moves a file. */
function transferred(m: Machine, call: Call, external: External): Mark[] {
  const given = MOVES_FILE.test(lastName(external)) ? [...call.args, ...keywords(call, NAMES_PLACE)] : [];
  return inputIn(m, [...given, ...keywords(call, NAMES_LOCAL_PLACE)]).filter(
    (mark) => isPowerful(mark) && !/url|remote/i.test(mark.chain.source.name),
  );
}

function noteFileUse(m: Machine, call: Call, external: External): void {
  const input = memberOf(external).effect ? transferred(m, call, external) : namedAsFiles(m, call, external);
  if (input.length === 0) return;
  m.run.noteGap({
    kind: "dependency",
    name: nameOf(external),
    library: external.module,
    sensitive: input.some(isPowerful),
    parameters: input.map(({ chain }) => chain.source.name),
    location: m.source.locate(m.at),
  });
}

/** A function that is handed over along with input may be called with it. */
function callWithInput(m: Machine, call: Call, external: External): void {
  const hasEffect = (value: Value) => {
    const library = externalOf(value);
    return library !== undefined && !library.path.endsWith("()") && memberOf(library).text !== undefined;
  };
  // Where the result keeps the marks, the program's own functions get them already.
  const callees = givenTo(call).filter((value) => hasEffect(value) || (closureOf(value) && !memberOf(external).mixes));
  if (callees.length === 0) return;
  const values = [...givenTo(call), call.self instanceof Unknown ? call.self : undefined];
  if (!deepMarks(m, ...values).some(isInput)) return;
  for (const callee of callees) callLater(m, callee, { self: undefined, args: [mix(m, values)] });
}

export const UNLISTED_NATIVES: Natives = {
  unlisted: (m, call, external) => {
    if (m.run.phase !== "handler") return MISSING;
    noteFileUse(m, call, external);
    if (!memberOf(external).effect) callWithInput(m, call, external);
    return MISSING;
  },
  /** A vendor's client stays with its vendor, unless the caller says where that is. */
  "make-client": (m, call, external) => {
    if (m.run.phase !== "handler") return MISSING;
    const addresses = ADDRESSES.map((name) => call.named?.get(name));
    if (TAKES_ADDRESS.test(lastName(external))) addresses.push(call.args[0]);
    const address = addresses.find((value) => inputIn(m, [value]).length > 0);
    if (address) record(m, { ...call, args: [address] }, external, { effect: "http", text: arg(0) });
    else noteFileUse(m, call, external);
    return MISSING;
  },
};
