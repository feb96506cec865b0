import { graphemes } from "../text/width.js";
import type { Key } from "./keys.js";

/** Text that is being written. The cursor is an index into it, and lies between two characters. */
export interface Draft {
  readonly text: string;
  readonly cursor: number;
}

/** How far from the cursor a character or a word is looked for, so that a key costs the same in any draft. */
const REACH = 200;

export function draftOf(text: string): Draft {
  return { text, cursor: text.length };
}

/** Replaces the text between the cursor and another place. */
export function replaceTo({ text, cursor }: Draft, place: number, inserted = ""): Draft {
  const [start, end] = [Math.min(cursor, place), Math.max(cursor, place)];
  return { text: text.slice(0, start) + inserted + text.slice(end), cursor: start + inserted.length };
}

type Motion = (draft: Draft) => number;

const before = ({ text, cursor }: Draft): string => text.slice(Math.max(0, cursor - REACH), cursor);
const after = ({ text, cursor }: Draft): string => text.slice(cursor, cursor + REACH);
const back =
  (pattern: RegExp): Motion =>
  (draft) =>
    draft.cursor - (pattern.exec(before(draft))?.[0].length ?? 0);

const left: Motion = (draft) => draft.cursor - ([...graphemes(before(draft))].at(-1)?.length ?? 0);
const right: Motion = (draft) => draft.cursor + ([...graphemes(after(draft))][0]?.length ?? 0);
const wordLeft = back(/[\p{L}\p{M}\p{N}_]*[^\p{L}\p{M}\p{N}_]*$/u);
const wordRight: Motion = (draft) =>
  draft.cursor + (/^[^\p{L}\p{M}\p{N}_]*[\p{L}\p{M}\p{N}_]*/u.exec(after(draft))?.[0].length ?? 0);
const lineStart: Motion = ({ text, cursor }) => (cursor === 0 ? 0 : text.lastIndexOf("\n", cursor - 1) + 1);
const lineEnd: Motion = ({ text, cursor }) => (text.includes("\n", cursor) ? text.indexOf("\n", cursor) : text.length);

/** Each motion with the keys that move the cursor by it, and those that delete as far as it. */
const BINDINGS: readonly { readonly motion: Motion; readonly moves?: string[]; readonly deletes?: string[] }[] = [
  { motion: left, moves: ["left", "ctrl+b"], deletes: ["backspace"] },
  { motion: right, moves: ["right", "ctrl+f"], deletes: ["delete", "ctrl+d"] },
  { motion: wordLeft, moves: ["alt+left", "ctrl+left", "alt+b"], deletes: ["alt+backspace"] },
  { motion: wordRight, moves: ["alt+right", "ctrl+right", "alt+f"], deletes: ["alt+d"] },
  { motion: lineStart, moves: ["home", "ctrl+a"] },
  { motion: lineEnd, moves: ["end", "ctrl+e"] },
  { motion: back(/\S*\s*$/), deletes: ["ctrl+w"] },
  { motion: (draft) => Math.min(lineStart(draft), left(draft)), deletes: ["ctrl+u"] },
  { motion: (draft) => Math.max(lineEnd(draft), right(draft)), deletes: ["ctrl+k"] },
];

const LINE_BREAKS = ["ctrl+j", "alt+enter", "shift+enter", "ctrl+enter"];

/** The draft after a key. A key that does not edit leaves it the same object. */
export function edit(draft: Draft, key: Key): Draft {
  const typed = LINE_BREAKS.includes(key.name) ? "\n" : key.text;
  if (typed !== undefined) return replaceTo(draft, draft.cursor, typed);
  for (const { motion, moves, deletes } of BINDINGS) {
    if (moves?.includes(key.name)) return { text: draft.text, cursor: motion(draft) };
    if (deletes?.includes(key.name)) return replaceTo(draft, motion(draft));
  }
  return draft;
}
