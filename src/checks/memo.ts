/** Remembers the answer for each object, for as long as the object lives. */
export function perObject<Key extends object, Answer>(compute: (key: Key) => Answer): (key: Key) => Answer {
  const known = new WeakMap<Key, Answer>();
  return (key) => {
    const earlier = known.get(key);
    if (earlier !== undefined) return earlier;
    const answer = compute(key);
    known.set(key, answer);
    return answer;
  };
}

const MAX_KNOWN = 2_000;

/** Remembers answers by a text that holds all they depend on. It starts afresh when full. */
export function perText<Answer>(): (key: string, compute: () => Answer) => Answer {
  const known = new Map<string, Answer>();
  return (key, compute) => {
    if (known.has(key)) return known.get(key) as Answer;
    if (known.size >= MAX_KNOWN) known.clear();
    const answer = compute();
    known.set(key, answer);
    return answer;
  };
}

export function once<Answer>(compute: () => Answer): () => Answer {
  let known: { answer: Answer } | undefined;
  return () => {
    known ??= { answer: compute() };
    return known.answer;
  };
}

/** The map shares its steps and tests between flows, so each is written out once. */
export const keyOf = perObject((value: object) => JSON.stringify(value));
