// Shows where a traced line came from, if the package ships a source map. The line that runs stays the one reported.
import { posix } from "node:path";
import type { TraceStep } from "../model/evidence.ts";
import type { ServerMap } from "../model/server-map.ts";
import { loadSourceMaps } from "./lazy.ts";
import type { PackageFiles } from "./package-files.ts";

const LARGEST_MAP = 8_000_000;

export function addOriginalPlaces(server: ServerMap, files: PackageFiles): void {
  const flows = [...server.tools, ...server.resources, ...server.prompts].flatMap((handler) =>
    handler.effects.flatMap((effect) => effect.flows),
  );
  const steps = [
    ...flows.flatMap((flow) => flow.trace),
    ...server.transports.flatMap((transport) => transport.listener?.trace ?? []),
  ];
  // Readable output needs no second set of lines; a minified line says little without them.
  const minified = new Set(steps.filter((step) => step.column > 200).map((step) => step.file));
  for (const file of minified) {
    const text = files.read(`${files.pathOf(file)}.map`);
    if (text && text.length <= LARGEST_MAP)
      annotate(
        steps.filter((step) => step.file === file),
        file,
        text,
      );
  }
}

function annotate(steps: TraceStep[], file: string, text: string): void {
  const { TraceMap, originalPositionFor } = loadSourceMaps();
  try {
    const map = new TraceMap(text);
    for (const step of steps) {
      const { source, line, column } = originalPositionFor(map, { line: step.line, column: step.column - 1 });
      if (source !== null) step.source = { file: posix.join(posix.dirname(file), source), line, column: column + 1 };
    }
  } catch {
    // A broken map only costs the better lines.
  }
}
