import { Writable } from "node:stream";
import { vi } from "vitest";
import type { Context } from "../../src/cli/context.ts";
import { run } from "../../src/cli/run.ts";
import type { Report } from "../../src/model/review.ts";
import { aReport, aReview } from "../report/reviews.ts";

export class Screen extends Writable {
  text = "";
  isTTY = false;
  columns = 80;
  /** The error code with which every write fails. */
  failure: string | null = null;

  constructor(settings: Partial<Pick<Screen, "isTTY" | "columns" | "failure">> = {}) {
    super();
    Object.assign(this, settings);
  }

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error) => void): void {
    if (this.failure === null) this.text += chunk;
    done(this.failure === null ? undefined : Object.assign(new Error("write failed"), { code: this.failure }));
  }
}

interface Setting extends Partial<Context> {
  stdout?: Screen;
  stderr?: Screen;
  report?: Report;
}

/** Runs the command in this process, over a review that returns `report`. */
export async function command(argv: string[], setting: Setting = {}) {
  const { stdout = new Screen(), stderr = new Screen(), env = {}, cwd = "/project" } = setting;
  const review = vi.fn<Context["review"]>(setting.review ?? (async () => setting.report ?? aReport([aReview()])));
  const code = await run(argv, { stdout, stderr, env, cwd, review });
  return { code, stdout: stdout.text, stderr: stderr.text, review };
}
