import { ConfigurationError } from "../errors/errors.js";

/** `JSON.stringify` escapes a surrogate only when it is alone. An escaped backslash is matched in order to skip it. */
const LONE_SURROGATE = /\\(?:\\|ud[89a-f][0-9a-f]{2})/g;

/** JSON in which half an emoji, which providers refuse, has become U+FFFD. */
export function wellFormedJson(value: unknown): string {
  let text: string;
  try {
    text = JSON.stringify(value) ?? "";
  } catch (cause) {
    throw new ConfigurationError(`The request holds a value that JSON cannot: ${cause}`, { cause });
  }
  return text.includes("\\ud") ? text.replace(LONE_SURROGATE, (found) => (found === "\\\\" ? found : "\uFFFD")) : text;
}
