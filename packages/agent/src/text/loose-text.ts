/** Replaces typographic quotes, dashes and spaces by the ASCII that models tend to write for them. */
export function plainPunctuation(text: string): string {
  return text
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u00a0\u2002-\u200a\u202f\u205f\u3000]/g, " ");
}

/** A simplified copy of a text, for matching only. */
export interface TextView {
  text: string;
  /** Where a position in the copy lies in the original. */
  originalIndex(index: number): number;
}

/** A view in which every line ends in LF. */
export function exactView(text: string): TextView {
  return rewrite(text, /\r\n?/g, () => "\n");
}

/** A view that also has plain punctuation, composed accents, and no spaces at the ends of lines. */
export function looseView(text: string): TextView {
  const differences = /(?<![ \t])[ \t]+(?:\r\n?|\n)|\r\n?|\P{M}\p{M}+/gu;
  return rewrite(plainPunctuation(text), differences, (found) => (/[\r\n]$/.test(found) ? "\n" : found.normalize()));
}

function rewrite(original: string, pattern: RegExp, replace: (found: string) => string): TextView {
  // From each of these positions in the copy onwards, the original is ahead by the shift beside it.
  const positions: number[] = [0];
  const shifts: number[] = [0];
  let shift = 0;
  const text = original.replace(pattern, (found: string, index: number) => {
    const replacement = replace(found);
    positions.push(index - shift + replacement.length);
    shift += found.length - replacement.length;
    shifts.push(shift);
    return replacement;
  });

  function originalIndex(index: number): number {
    let [low, high] = [0, positions.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((positions[middle] ?? 0) <= index) low = middle;
      else high = middle - 1;
    }
    return index + (shifts[low] ?? 0);
  }
  return { text, originalIndex };
}
