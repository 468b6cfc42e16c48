// A browser driver's events, whose name says what the listener is given.
import type { Machine } from "../../../engine/core/machine.ts";
import { type External, Unknown } from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { offerCallbacks } from "../../../engine/library/callbacks.ts";
import { instanceOf } from "../../../engine/library/externals.ts";
import { table } from "../../table.ts";

const EVENT_TYPES = table({
  "page|popup|close|crash|load|domcontentloaded|frameattached|framedetached|framenavigated|worker": "Page#",
  "targetcreated|targetchanged|targetdestroyed|disconnected": "Browser#",
  "console|dialog|download|filechooser|request|requestfailed|requestfinished|response": "Event#",
});

/** The page that `newPage` gives is the one that listeners were told of, and code looks it up among those. */
const openedPage = (m: Machine, external: External) =>
  m.singleton(`page of ${external.module}`, () => instanceOf(m, external, "Page#"));

export const BROWSER_NATIVES: Record<string, LibraryNative> = {
  "new-page": (m, _, external) => openedPage(m, external),
  "browser-event": (m, call, external) => {
    const [event] = call.args;
    const type = typeof event === "string" ? EVENT_TYPES.get(event) : undefined;
    const given = type ? instanceOf(m, external, type, external.made) : new Unknown();
    offerCallbacks(m, call, [event === "page" ? openedPage(m, external) : given]);
    return call.self;
  },
};
