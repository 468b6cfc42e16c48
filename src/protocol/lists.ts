import type { ListName } from "../model/live.ts";

export const LIST_METHOD: Record<ListName, string> = {
  tools: "tools/list",
  prompts: "prompts/list",
  resources: "resources/list",
  resourceTemplates: "resources/templates/list",
};
