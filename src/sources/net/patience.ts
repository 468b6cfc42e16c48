const QUICK_LOOKUP_MS = 3_000;

/** Runs a lookup that a review can do without, and gives up on it soon, or when the run ends. */
export async function briefly<Result>(closed: AbortSignal, work: (signal: AbortSignal) => Promise<Result>) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), QUICK_LOOKUP_MS).unref();
  closed.addEventListener("abort", () => patience.abort());
  if (closed.aborted) patience.abort();
  return work(patience.signal).finally(() => clearTimeout(timer));
}
