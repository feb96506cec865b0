import { ServiceError } from "./service-error.js";

const MOST_WORDS = 200_000;

/**
 * Refuses DOT text that would hold up every run and request while it is read. That time goes by its words and signs,
 * and they can be counted in a moment.
 */
export function limitWords(dot: string): void {
  const word = /\w+|\S/g;
  for (let count = 1; word.test(dot); count++) {
    if (count <= MOST_WORDS) continue;
    throw new ServiceError(
      "too_large",
      `\`dot\` has more than ${MOST_WORDS.toLocaleString("en")} words and signs, which is the limit. ` +
        "Move its prompts into @files, or save it under a root and give `file`.",
    );
  }
}
