// The entry of the process that analyses. It is apart from the main one because the native parser can crash.
import { startChild } from "./start.ts";

await startChild(import.meta.url, async () => (await import("../analyse.ts")).analyse);
