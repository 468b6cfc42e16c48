import { clip } from "../report/columns.ts";
import { visible } from "../report/visible.ts";
import type { Environment } from "../util/environment.ts";
import type { Stream } from "./context.ts";
import { isInteractive } from "./screen.ts";

const SLOW_MS = 500;
const FRAME_MS = 100;
const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const ERASE_LINE = "\r\u001b[K";

export interface Progress {
  step(text: string): void;
  /** Erases the line. */
  stop(): void;
}

/** One line that names the current step. It is drawn only on a terminal, and only once the user has had to wait. */
export function startProgress(stream: Stream, env: Environment): Progress {
  if (!isInteractive(stream, env)) return { step() {}, stop() {} };
  let current = "Starting";
  let frames = 0;
  const draw = () => {
    // A line that wraps could not be erased.
    const line = clip(`${FRAMES[frames++ % FRAMES.length]} ${visible(current)}`, (stream.columns || 80) - 1);
    stream.write(`${ERASE_LINE}${line}`);
    timer = setTimeout(draw, FRAME_MS).unref();
  };
  let timer = setTimeout(draw, SLOW_MS).unref();
  return {
    step(text) {
      current = text;
    },
    stop() {
      clearTimeout(timer);
      if (frames > 0) stream.write(ERASE_LINE);
    },
  };
}
