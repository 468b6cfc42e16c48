const MEDIAN_RATIO = 10;
const WORST_RATIO = 100;
const WORST_MEGABYTES = 1024;

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** One sentence for each target that the results miss. */
export function missedTargets(results) {
  const ratios = results.map(({ ratio }) => ratio);
  return [
    median(ratios) > MEDIAN_RATIO && `the median review takes over ${MEDIAN_RATIO} bare starts`,
    Math.max(...ratios) > WORST_RATIO && `a review takes over ${WORST_RATIO} bare starts`,
    results.some(({ megabytes }) => megabytes > WORST_MEGABYTES) && `a review takes over ${WORST_MEGABYTES} MB`,
  ].filter(Boolean);
}
