import { LIMITS } from "./limits.js";

/** Why a text was refused, and where in it. */
export class ParseError extends Error {
  constructor(
    message: string,
    readonly fix: string,
    readonly offset: number,
    readonly rule: "syntax" | "limit" = "syntax",
  ) {
    super(message);
  }
}

/** What every grammar is handed. */
export interface ParserOptions {
  readonly maxDepth: number;
  fail(message: string, fix: string, offset: number, rule?: ParseError["rule"]): never;
}

export type Parsed<T> = { readonly ok: true; readonly value: T } | { readonly ok: false; readonly error: ParseError };

const options: ParserOptions = {
  maxDepth: LIMITS.nesting,
  fail(message, fix, offset, rule) {
    throw new ParseError(message, fix, offset, rule);
  },
};

/** Runs a generated parser. Each grammar words its own errors, so that every one comes with a fix. */
export function runParser<T>(parse: (options: ParserOptions) => T): Parsed<T> {
  try {
    return { ok: true, value: parse(options) };
  } catch (error) {
    if (error instanceof ParseError) return { ok: false, error };
    throw error;
  }
}
