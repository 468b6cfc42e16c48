// A browser driver's events, whose name says what the listener is given.
import { Unknown } from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { offerCallbacks } from "../../../engine/library/callbacks.ts";
import { instanceOf } from "../../../engine/library/externals.ts";
import { table } from "../runtime/table.ts";

const EVENT_TYPES = table({
  "page|popup|close|crash|load|domcontentloaded|frameattached|framedetached|framenavigated|worker": "Page#",
  "targetcreated|targetchanged|targetdestroyed|disconnected": "Browser#",
  "console|dialog|download|filechooser|request|requestfailed|requestfinished|response": "Event#",
});

export const BROWSER_NATIVES: Record<string, LibraryNative> = {
  "browser-event": (m, call, external) => {
    const [event] = call.args;
    const type = typeof event === "string" ? EVENT_TYPES.get(event) : undefined;
    offerCallbacks(m, call, [type ? instanceOf(m, external, type, external.made) : new Unknown()]);
    return call.self;
  },
};
