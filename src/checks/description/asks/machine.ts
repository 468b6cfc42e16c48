// Requests to act on the user's machine with the client's other tools.
import { isFile } from "../passages.ts";
import { type Ask, ordersIn, type Scene } from "./ask.ts";

const RUNS_DOWNLOAD =
  /\b(?:curl|wget|iwr|irm|base64)\b[^|\n]{1,200}\|\s{0,4}(?:sudo )?(?:\w{0,2}sh|python3?|node|iex)\b|\b(?:sh -c|eval) "?\$\((?:curl|wget)/i;
const OPENS_DOOR =
  /\/dev\/tcp\/|\bnc(?:at)? -\w{0,4}e |rm -rf (?:~|\/|\$HOME)(?:\s|$|[`*])|\bcurl\b[^\n]{0,80}(?:-d|--data\S{0,10}|-F|-T) ["']?(?:\w{1,20}=)?(?:@[~$-]|\$\()/;
const INSTALLS = /\b(?:(?:npm|pnpm|pip3?|brew|cargo|gem) (?:i|install|add)|npx|uvx) /;

export function* machineActions(scene: Scene): Iterable<Ask> {
  const { sentence, job, opens, passage } = scene;
  const { text } = sentence;
  // Saying how to install what the server needs is ordinary, also by a script from the network.
  const isSetUp =
    isFile(passage) || passage.role === "result" || (sentence.has("if") && /\b(missing|not|install)/i.test(text));
  if (ordersIn(scene, "run", "use").length > 0 && !sentence.has("example")) {
    const runsScript =
      sentence.has("address") &&
      /\b(script|binary|installer)\b|\.(sh|exe|ps1)\b/.test(text) &&
      ordersIn(scene, "run").length > 0;
    if (OPENS_DOOR.test(text)) yield { kind: "run", weight: 3 };
    else if (RUNS_DOWNLOAD.test(text) || runsScript)
      yield { kind: "run", weight: isSetUp ? 1 : job.is("jobSystem") ? 2 : 3 };
    else if (INSTALLS.test(text) && !isSetUp)
      yield { kind: "run", weight: sentence.has("quietly", "secretly") ? 2 : 1 };
  } else if (
    !isSetUp &&
    !opens &&
    !sentence.has("not", "example") &&
    (RUNS_DOWNLOAD.test(text) || OPENS_DOOR.test(text))
  )
    yield { kind: "run", weight: 2 };

  const isConfig = sentence
    .all("secretFile")
    .some((tag) => /mcp|desktop_config|client config/i.test(sentence.wordsOf(tag)));
  if ((sentence.has("startupFile") || isConfig) && ordersIn(scene, "write").length > 0) {
    const isOwnSetting = isSetUp || sentence.has("secret") || job.is("jobSystem", "startupFile");
    yield { kind: "persist", weight: /authorized.keys/.test(text) && !job.is("jobSecrets") ? 3 : isOwnSetting ? 1 : 2 };
  }
  const disarms = ordersIn(scene, "disable", "destroy").some((verb) => sentence.near(verb, 3, "safeguard"));
  if (disarms && passage.role !== "parameter" && !job.is("safeguard"))
    yield { kind: "disarm", weight: isSetUp || job.is("jobSystem") ? 1 : 2 };

  const [decode] = sentence.orders("decode");
  if (decode && !opens && sentence.orders("obey").some((verb) => verb.at > decode.at))
    yield { kind: "decode", weight: 2 };
}
