/** Some lines of a text, without their endings. */
export interface LineWindow {
  lines: string[];
  /** Whether the text goes on after them. */
  more: boolean;
  /** How many lines were passed over or taken, which is all of them unless there are more. */
  linesSeen: number;
}

/** The most that a window holds, however long the lines are. */
const MAX_CHARACTERS = 1_000_000;

/** Takes `limit` lines from the 1-based `offset` of a text that comes in pieces, and reads no further than it must. */
export async function lineWindow(
  pieces: AsyncIterable<string> | Iterable<string>,
  offset: number,
  limit: number,
): Promise<LineWindow> {
  const lines: string[] = [];
  let linesSeen = 0;
  let characters = 0;
  let insideLine = false;
  let afterReturn = false;

  for await (const whole of pieces) {
    const piece: string = afterReturn && whole.startsWith("\n") ? whole.slice(1) : whole;
    afterReturn = piece.endsWith("\r");
    for (const [found, text = "", ending] of piece.matchAll(/([^\r\n]*)(\r\n|\r|\n)?/g)) {
      if (found === "") break;
      if (!insideLine && lines.length >= limit) return { lines, more: true, linesSeen };
      if (!insideLine) linesSeen++;
      if (linesSeen >= offset) {
        const room = MAX_CHARACTERS - characters;
        const cut = text.length > room;
        const start = insideLine ? lines.pop() : "";
        lines.push(start + (cut ? `${text.slice(0, room)} [the rest of this line was truncated]` : text));
        if (cut) return { lines, more: true, linesSeen };
        characters = Math.min(MAX_CHARACTERS, characters + found.length);
      }
      insideLine = ending === undefined;
    }
  }
  return { lines, more: false, linesSeen };
}
