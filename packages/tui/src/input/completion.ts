import type { Draft } from "./draft.js";

const MAX_SUGGESTIONS = 200;

/** One way to go on. `text` replaces the word before the cursor. */
export interface Suggestion {
  readonly text: string;
  readonly detail?: string;
}

export interface Completion {
  /** Where the word that is completed starts. */
  readonly start: number;
  readonly suggestions: readonly Suggestion[];
}

/** Where suggestions come from. */
export interface CompletionSources {
  commands(): readonly Suggestion[];
  argumentsOf(command: string, typed: string): Promise<readonly string[]>;
  paths(typed: string): Promise<readonly string[]>;
}

/** What the word before the cursor could become: a command, a command's first argument, or an `@path`. */
export async function complete({ text, cursor }: Draft, sources: CompletionSources): Promise<Completion | undefined> {
  const before = text.slice(Math.max(0, cursor - 500), cursor);
  const found = (word: string, suggestions: readonly Suggestion[]): Completion | undefined =>
    suggestions.length > 0
      ? { start: cursor - word.length, suggestions: suggestions.slice(0, MAX_SUGGESTIONS) }
      : undefined;

  const mention = /(?<=^|\s)@(?:"[^"\n]*|[^\s"]*)$/.exec(before)?.[0];
  if (mention) return found(mention, (await sources.paths(mention.replace(/^@"?/, ""))).map(asMention));

  const [, command, argument] = (before.length === cursor && /^\/([\w:-]*)(?: +(\S*))?$/.exec(before)) || [];
  if (command === undefined) return undefined;
  if (argument !== undefined)
    return found(
      argument,
      (await sources.argumentsOf(command, argument)).map((word) => ({ text: word })),
    );
  const commands = sources.commands().filter((each) => each.text.startsWith(before));
  return found(
    before,
    commands.sort((a, b) => Number(b.text === before) - Number(a.text === before)),
  );
}

function asMention(path: string): Suggestion {
  return { text: /\s/.test(path) ? `@"${path}${path.endsWith("/") ? "" : '"'}` : `@${path}` };
}
