import { headOf, tailOf } from "../text/excerpt.js";

/** Limits by tool name, which replace the defaults. */
interface OutputLimits {
  toolOutputLimits?: Record<string, number>;
  toolLineLimits?: Record<string, number>;
}

/** Which part of a long output is kept. */
type TruncationMode = "head_tail" | "head" | "tail";

interface Limit {
  characters: number;
  mode: TruncationMode;
  lines?: number;
}

const OTHER_TOOLS: Limit = { characters: 30_000, mode: "head_tail" };

const DEFAULT_LIMITS = new Map<string, Limit>([
  ["read_file", { characters: 50_000, mode: "head_tail" }],
  ["read_many_files", { characters: 100_000, mode: "head_tail" }],
  ["shell", { characters: 30_000, mode: "head_tail", lines: 256 }],
  ["grep", { characters: 20_000, mode: "tail", lines: 200 }],
  // The newest files come first, so they are the ones to keep.
  ["glob", { characters: 20_000, mode: "head", lines: 500 }],
  ["list_dir", { characters: 20_000, mode: "head", lines: 500 }],
  ["edit_file", { characters: 10_000, mode: "tail" }],
  ["apply_patch", { characters: 10_000, mode: "tail" }],
  ["write_file", { characters: 1_000, mode: "tail" }],
  ["spawn_agent", { characters: 20_000, mode: "head_tail" }],
  ["wait", { characters: 20_000, mode: "head_tail" }],
]);

const WARNING = "[WARNING: Tool output was truncated.";
const ADVICE = "To see a specific part, run the tool again with more targeted parameters.]";

/** Shortens a tool's output for the model: by characters first, then by lines. The result is well-formed text. */
export function truncateToolOutput(output: string, toolName: string, limits: OutputLimits = {}): string {
  const defaults = DEFAULT_LIMITS.get(toolName) ?? OTHER_TOOLS;
  const maxCharacters = ownValue(limits.toolOutputLimits, toolName) ?? defaults.characters;
  const maxLines = ownValue(limits.toolLineLimits, toolName) ?? defaults.lines;
  const shortened = truncateOutput(output, maxCharacters, defaults.mode);
  if (maxLines === undefined) return shortened.toWellFormed();
  // Cutting lines from the middle also cuts the marker that stands there, so the new one must speak for both.
  const original = shortened !== output && defaults.mode === "head_tail" ? output : undefined;
  return truncateLines(shortened, maxLines, original).toWellFormed();
}

/** Keeps at most `maxCharacters` of a text, never half of a character, and says how much is gone. */
export function truncateOutput(output: string, maxCharacters: number, mode: TruncationMode): string {
  if (output.length <= maxCharacters) return output;
  const headLength = { head: maxCharacters, head_tail: Math.floor(maxCharacters / 2), tail: 0 }[mode];
  const head = headOf(output, headLength);
  const tail = tailOf(output, maxCharacters - headLength);
  const removed = output.length - head.length - tail.length;
  switch (mode) {
    case "head_tail":
      return `${head}\n\n${WARNING} ${removed} characters were removed from the middle. ${ADVICE}\n\n${tail}`;
    case "head":
      return `${head}\n\n${WARNING} The last ${removed} characters were removed. ${ADVICE}`;
    case "tail":
      return `${WARNING} First ${removed} characters were removed. ${ADVICE}\n\n${tail}`;
  }
}

function truncateLines(output: string, maxLines: number, original: string | undefined): string {
  const lines = output.split("\n");
  if (lines.length <= maxLines) return output;
  const headCount = Math.floor(maxLines / 2);
  const head = lines.slice(0, headCount).join("\n");
  const tail = lines.slice(lines.length - (maxLines - headCount)).join("\n");
  const omitted = `[... ${(original === undefined ? lines.length : countLines(original)) - maxLines} lines omitted ...]`;
  if (original === undefined || head.includes(WARNING) || tail.includes(WARNING)) {
    return `${head}\n${omitted}\n${tail}`;
  }
  const removed = original.length - head.length - tail.length;
  return `${head}\n${WARNING} ${removed} characters were removed from the middle. ${ADVICE}\n${omitted}\n${tail}`;
}

function countLines(text: string): number {
  let count = 1;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

function ownValue(table: Record<string, number> | undefined, key: string): number | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined;
}
