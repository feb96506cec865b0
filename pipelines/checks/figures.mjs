// Finds the figures in a text, and compares them with those of its evidence.

const NUMBER = String.raw`\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?`;
const UNIT = String.raw` ?%| ?(?:percent|thousand|million|billion|trillion|mn|bn|[kmbx])\b`;
const FIGURE = new RegExp(String.raw`(?<![\p{L}\d.])([$€£¥] ?)?(${NUMBER})(${UNIT})?`, "giu");
/** A comma that is neither punctuation nor between thousands. */
const CSV_COMMA = /(\D|\d{4}),\S|,(?!\d{3}(?!\d))\S/;
const SCALES = { k: 1e3, thousand: 1e3, m: 1e6, mn: 1e6, million: 1e6, b: 1e9, bn: 1e9, billion: 1e9, trillion: 1e12 };

/** 4,2 or 1.234,50, as much of the world writes. */
const DECIMAL_COMMA = /\d,\d{1,2}(?![\d,])/;
const MONTH = String.raw`(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b`;
const NO_AMOUNT = String.raw`(?![\d%]|[.,]\d|${UNIT})`;
const LABELS = [
  // File names, and the numbers of headings and list items.
  /`[^`]*\.[a-z]\w*(:\d+)?`|^ *(#+ \d+(\.\d+)*[.)]?|\d+[.)]) /gm,
  /\b\d{4}-\d\d-\d\d\b|\b\d\d?[./]\d\d?[./]\d{4}\b|\b(19|20)\d\d[-–/]\d\d\b(?![%.,]\d|%)/g,
  new RegExp(String.raw`(?<![$€£¥\d.,])\d\d?(st|nd|rd|th)? ${MONTH}|\b${MONTH}\.? \d\d?${NO_AMOUNT}`, "g"),
  new RegExp(
    String.raw`(?<!\b(?:a|per|each|every|last|that|this) )\b(days?|weeks?|months?|pages?) \d{1,3}( ?([-–]|to) ?\d{1,3})?${NO_AMOUNT}`,
    "gi",
  ),
  new RegExp(String.raw`\b[Ff]irst \d+ [Dd]ays\b|\b(ISO ?|[A-Z]{3,}-)\d+${NO_AMOUNT}`, "g"),
];

/** A text without the numbers that only name something: dates, "days 31-60", "COVID-19". */
export const withoutLabels = (text) => LABELS.reduce((rest, label) => rest.replace(label, ""), text);

/** The size of a number's last digit. Zeros at the end of a whole number are rounding, after its first two digits. */
function stepOf(digits) {
  const [whole, decimals] = digits.replaceAll(",", "").split(".");
  return decimals ? 10 ** -decimals.length : 10 ** /0*$/.exec(whole.slice(2))[0].length;
}

/** Each figure as written, its value, its scale, and the size of its last digit. */
export function figuresIn(text) {
  return Array.from(text.matchAll(FIGURE), ([written, currency, digits, unit]) => {
    const value = Number(digits.replaceAll(",", ""));
    const isYear = !currency && !unit && /^(19|20)\d\d$/.test(digits);
    return {
      written,
      value,
      scale: SCALES[unit?.trim().toLowerCase()] ?? 1,
      step: stepOf(digits),
      isYear,
      isPercentage: /%|percent/i.test(written),
      // Years, list numbers and "3 options" are no claims of fact.
      isClaim: Boolean(currency || unit) || !(isYear || (Number.isInteger(value) && value <= 12)),
    };
  });
}

export const inContinentalReading = (text) =>
  text.replace(/(?<=\d)[.'\s](?=\d{3}\b)/g, "").replace(/(?<=\d),(?=\d)/g, ".");

/** The figures that a source may be stating. In a row of a CSV file, a comma may also part two of them. */
export function statedIn(text) {
  const readings = [
    text,
    CSV_COMMA.test(text) ? text.replaceAll(",", " ") : "",
    DECIMAL_COMMA.test(text) ? inContinentalReading(text) : "",
  ];
  return readings.flatMap(figuresIn);
}

/** The numbers that a text states. `$4.2m` is 4.2 and 4,200,000, and `12%` is 12 and 0.12. */
export function numbersIn(text) {
  return statedIn(text).flatMap(({ value, scale, isPercentage }) => [
    value,
    isPercentage ? value / 100 : value * scale,
  ]);
}

/**
 * Whether a figure is a source's, rounded as it is written. Where both give a unit, the units must agree. A bare number
 * may be a fraction, or stand in a table of thousands or millions.
 */
export function isRounded(figure, { value, scale = 1, isPercentage = false, isYear = false }) {
  if (isYear) return figure.value === value;
  const gives = (number) => Math.abs(Math.abs(number) - figure.value) <= figure.step / 2 + 1e-9;
  if (figure.isPercentage) return scale === 1 && (gives(value) || (!isPercentage && gives(value * 100)));
  if (figure.scale === 1) return gives(value) || gives(value * scale);
  const scales = scale === 1 ? [1, 1e3, 1e6, figure.scale] : [scale];
  return !isPercentage && scales.some((by) => gives((value * by) / figure.scale));
}
