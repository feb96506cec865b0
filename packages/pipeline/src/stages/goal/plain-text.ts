import { normalizeText } from "../../language/graph/decode-text.js";

/** Characters that a terminal or a page would hide or obey, so that a person would not read what is there. */
const UNSEEN = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** A text as it is both shown and written to a pipeline. */
export function plainText(text: string): string {
  return normalizeText(text).toWellFormed().replace(UNSEEN, "").trim();
}
