/** Comparisons that one suggester may make, which keeps a huge graph full of mistakes quick to check. */
const BUDGET = 200_000;

/** Makes a function that finds the candidate that a misspelt word was probably meant to be. */
export function createSuggester(candidates: Iterable<string>): (word: string) => string | undefined {
  const all = [...candidates];
  let budget = BUDGET;
  return (word) => {
    budget -= all.length;
    if (budget < 0 || word.length > 64) return undefined;
    let best: string | undefined;
    let least = word.length < 3 ? 1 : word.length < 7 ? 2 : 3;
    for (const candidate of all) {
      if (candidate === word || Math.abs(candidate.length - word.length) >= least) continue;
      const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
      if (distance < least) [best, least] = [candidate, distance];
    }
    return best;
  };
}

/** "Did you mean `x`? " to put before a fix, or nothing. */
export function didYouMean(suggestion: string | undefined): string {
  return suggestion === undefined ? "" : `Did you mean \`${suggestion}\`? `;
}

/** How many letters must be added, dropped, changed or swapped with a neighbour. */
function editDistance(a: string, b: string): number {
  let twoBack: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  const cost = (row: number[], index: number): number => row[index] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const changed = cost(previous, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cost(twoBack, j - 2) + 1 : changed;
      row.push(Math.min(cost(previous, j) + 1, cost(row, j - 1) + 1, changed, swapped));
    }
    [twoBack, previous] = [previous, row];
  }
  return cost(previous, b.length);
}
