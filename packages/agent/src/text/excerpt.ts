/** The end of a text, in at most `length` characters and with none cut in half. */
export function tailOf(text: string, length: number): string {
  return text.length <= length ? text : text.slice(text.length - length).replace(/^[\udc00-\udfff]/, "");
}

/** The start of a text, in at most `length` characters and with none cut in half. */
export function headOf(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

const GAP = " [...] ";

/** The start and end of a text with a mark between, in at most `length` characters. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.max(0, Math.floor((length - GAP.length) / 2));
  return `${headOf(text, half)}${GAP}${tailOf(text, half)}`;
}

/** The fence is longer than any run of backticks inside it, so that the text cannot pass for what is around it. */
export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** A list for a message, which stays short however many there are: `a, b and 7 more`. */
export function listSome(items: readonly string[], most: number): string {
  return items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}
