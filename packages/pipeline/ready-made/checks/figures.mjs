// Finds the figures in a text, and compares them with those of its evidence.

const NUMBER = String.raw`\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?`;
const UNIT = String.raw` ?%| ?(?:percent|thousand|million|billion|trillion|mn|bn|[kmbx])\b`;
const FIGURE = new RegExp(String.raw`(?<![\p{L}\d.])([$€£¥] ?)?(${NUMBER})(${UNIT})?`, "giu");
/** A comma that is neither punctuation nor between thousands. */
const CSV_COMMA = /(\D|\d{4}),\S|,(?!\d{3}(?!\d))\S/;
const SCALES = { k: 1e3, thousand: 1e3, m: 1e6, mn: 1e6, million: 1e6, b: 1e9, bn: 1e9, billion: 1e9, trillion: 1e12 };

/** Each figure as written, its value, its scale, and the size of its last digit. */
export function figuresIn(text) {
  return Array.from(text.matchAll(FIGURE), ([written, currency, digits, unit]) => {
    const value = Number(digits.replaceAll(",", ""));
    const isYear = /^(19|20)\d\d$/.test(digits);
    return {
      written,
      value,
      scale: SCALES[unit?.trim().toLowerCase()] ?? 1,
      step: 10 ** -(digits.split(".")[1]?.length ?? 0),
      // Years, list numbers and "3 options" are no claims of fact.
      isClaim: Boolean(currency || unit) || !(isYear || (Number.isInteger(value) && value <= 12)),
    };
  });
}

/** The numbers that a text states. In a row of a CSV file, a comma may also part two of them. */
export function numbersIn(text) {
  const figures = [...figuresIn(text), ...(CSV_COMMA.test(text) ? figuresIn(text.replaceAll(",", " ")) : [])];
  return figures.flatMap(({ value, scale }) => [value, value * scale]);
}

/** Whether a figure is a number, rounded as it is written. `$4.2m` is 4.2, and 4,230,000 too. */
export function isRounded({ value, scale, step }, number) {
  return [1, scale].some((by) => Math.abs(Math.abs(number) / by - value) <= step / 2 + 1e-9);
}
