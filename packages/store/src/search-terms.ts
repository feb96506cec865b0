const UNSPACED = "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{scx=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}";
const LETTER = "[\\p{L}\\p{N}\\p{M}]";
const PIECE = new RegExp(
  `((?:(?=${LETTER})[${UNSPACED}])+)|(?:(?![${UNSPACED}])${LETTER})+|\\p{Extended_Pictographic}`,
  "gu",
);
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;
const ACCENTS_AND_EMOJI_STYLES = /[\u0300-\u036f]|\ufe0e|\ufe0f/g;

/**
 * The words by which a text is found. They hold no ASCII but letters and digits, so none can mean anything to FTS5.
 * `readFile` is also `read` and `file`, and a script that has no spaces is cut into overlapping pairs.
 */
export function termsOf(text: string): string[] {
  const plain = text.normalize("NFKD").replace(ACCENTS_AND_EMOJI_STYLES, "").normalize("NFC");
  return Array.from(plain.matchAll(PIECE)).flatMap(([piece, unspaced]) =>
    unspaced ? pairsOf([...unspaced]) : partsOf(piece),
  );
}

function partsOf(word: string): string[] {
  const parts = word.split(HUMP);
  return (parts.length > 1 ? [word, ...parts] : parts).map((part) => part.toLowerCase());
}

function pairsOf(characters: readonly string[]): string[] {
  return characters.flatMap((character, index) => {
    const next = characters[index + 1];
    return next === undefined ? [character] : [character, character + next];
  });
}

const MAX_QUERY_LENGTH = 20_000;
const MAX_QUERY_TERMS = 256;

/** These would make nearly every entry match. */
const COMMON_WORDS = new Set(
  `a about after all also an and any are as at be because been before but by can could did do does each for from had has
   have how i if in into is it its may must no not of on one only or our s should so some t than that the their them then
   there these they this those to was we were what when where which while who why will with would you your`.split(
    /\s+/,
  ),
);

/** An FTS5 query for any of a text's first words, or nothing if it has none. */
export function queryOf(text: string): string | undefined {
  const terms = [...new Set(termsOf(text.slice(0, MAX_QUERY_LENGTH)))];
  const telling = terms.filter((term) => !COMMON_WORDS.has(term));
  const chosen = (telling.length > 0 ? telling : terms).slice(0, MAX_QUERY_TERMS);
  return chosen.map((term) => `"${term}"`).join(" OR ") || undefined;
}

const SHARED_PART = 0.8;

/** Whether two texts have nearly all of their telling words in common. */
export function sayTheSame(first: string, second: string): boolean {
  const [ours, theirs] = [tellingTerms(first), tellingTerms(second)];
  const shared = [...ours].filter((term) => theirs.has(term)).length;
  const all = ours.size + theirs.size - shared;
  return all === 0 ? first === second : shared / all >= SHARED_PART;
}

function tellingTerms(text: string): Set<string> {
  return new Set(termsOf(text).filter((term) => !COMMON_WORDS.has(term)));
}
