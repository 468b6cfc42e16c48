// The machine that the server finds itself on.
import { posix } from "node:path";
import { HOLE } from "../../model/evidence.ts";
import { ALWAYS, type Cond, not } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import { marksOf } from "../core/marks.ts";
import { merge } from "../core/merge.ts";
import { render } from "../core/text.ts";
import type { Value } from "../core/values.ts";

/** Linux, unless the server runs only elsewhere. Code for other systems counts as needing a setting. */
function platform(m: Machine): Value {
  const mac = m.settings.given(m, "macOS");
  const windows = m.logic.and(not(mac), m.settings.given(m, "Windows"));
  const linux = not(m.logic.or(mac, windows));
  return merge(m, [
    { value: "linux", when: linux },
    { value: "darwin", when: mac },
    { value: "win32", when: windows },
  ]);
}

export const platformOf = (m: Machine): Value => m.narrow(m.singleton(platform, () => platform(m)));

/** On a fresh machine there is no config file: its being there is a setting. What the user names is taken to be there. */
export function isThereAtStartup(m: Machine, path: Value): Cond {
  if (m.run.phase !== "startup" || marksOf(m, path).some(({ chain }) => chain.source.name !== "HOME")) return ALWAYS;
  const text = render(m, path);
  const isNamed =
    m.settings.launch.args.some((word) => text.endsWith(word.replace(/^--[\w-]+=|^\.\/?/, ""))) ||
    Object.values(m.settings.launch.env).some((word) => text.endsWith(word.replace(/^\.\/?/, "")));
  const name = posix.basename(text);
  return isNamed || name.includes(HOLE) ? ALWAYS : m.settings.given(m, `the file ${name}`);
}
