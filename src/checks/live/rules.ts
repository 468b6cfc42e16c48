import descriptionChanged from "./description-changed.ts";
import installActivity from "./install-activity.ts";
import persistence from "./persistence.ts";
import secretRead from "./secret-read.ts";
import secretReturned from "./secret-returned.ts";
import secretSent from "./secret-sent.ts";
import undeclaredEffect from "./undeclared-effect.ts";
import unexpectedTool from "./unexpected-tool.ts";

export const LIVE_RULES = [
  secretSent,
  secretRead,
  persistence,
  descriptionChanged,
  undeclaredEffect,
  secretReturned,
  installActivity,
  unexpectedTool,
];
