import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { GrepMatch } from "../environment/execution-environment.js";
import { codeOf } from "../environment/system-error.js";
import { announcedEncoding } from "../text/file-encoding.js";
import { TIMED_OUT, withinTime } from "../text/within-time.js";
import { compilePattern } from "./compile-pattern.js";
import { type GrepQuery, inWalkOrder, reportedLine, type SearchScope } from "./query.js";
import { walkFiles } from "./walk-files.js";

const PIECE_BYTES = 64 * 1024;
/** Only this much of one line is searched. */
const MAX_LINE_LENGTH = 64 * 1024 * 1024;
const TURN_MS = 30;
const STUCK_MS = 5000;

/** Searches without ripgrep, in short turns so that the process stays responsive. */
export async function grepInJavaScript(query: GrepQuery, scope: SearchScope): Promise<GrepMatch[]> {
  const regex = compilePattern(query.pattern, query.caseInsensitive);
  const files = inWalkOrder(query.onlyFile ? [query.onlyFile] : await walkFiles(scope)).filter(query.accepts);
  const matches: GrepMatch[] = [];
  const steps = search(files, regex, query, matches);

  function turn(): boolean {
    const deadline = performance.now() + TURN_MS;
    while (performance.now() < deadline) if (steps.next().done) return true;
    return false;
  }
  try {
    for (;;) {
      const isDone = withinTime(STUCK_MS, turn);
      if (isDone === TIMED_OUT) {
        throw new Error(`The regex ${query.pattern} takes too long. Avoid nested repetition such as (a+)+.`);
      }
      if (isDone) return matches;
      await nextTurn(undefined, { signal: scope.signal });
    }
  } finally {
    if (scope.signal?.aborted) steps.return();
  }
}

/** Adds to `matches`, and pauses after each piece of a file. */
function* search(files: string[], regex: RegExp, query: GrepQuery, matches: GrepMatch[]): Generator<void, void> {
  for (const path of files) {
    let [line, count] = [0, 0];
    for (const lines of linesOf(query.folder + path)) {
      for (const text of lines) {
        line++;
        if (!regex.test(text.endsWith("\r") ? text.slice(0, -1) : text)) continue;
        count++;
        if (query.outputMode !== "content") continue;
        if (matches.push({ path, line, text: reportedLine(text) }) === query.wanted) return;
      }
      if (count > 0 && query.outputMode === "files_with_matches") break;
      yield;
    }
    if (count === 0 || query.outputMode === "content") continue;
    if (matches.push(query.outputMode === "count" ? { path, count } : { path }) === query.wanted) return;
  }
}

/** A file's lines in batches. A binary or unreadable file has none. */
function* linesOf(path: string): Generator<string[]> {
  const descriptor = openIfReadable(path);
  if (descriptor === undefined) return;
  try {
    const buffer = Buffer.allocUnsafe(PIECE_BYTES);
    let piece = buffer.subarray(0, readSync(descriptor, buffer));
    const announced = announcedEncoding(piece);
    const encoding = announced?.mark.length ? announced.name : "utf8";
    if (encoding === "utf8" && piece.includes(0)) return;

    const decoder = new TextDecoder(encoding.replace("utf", "utf-"));
    let unfinished = "";
    for (; piece.length > 0; piece = buffer.subarray(0, readSync(descriptor, buffer))) {
      const lines = decoder.decode(piece, { stream: true }).split("\n");
      lines[0] = unfinished.length < MAX_LINE_LENGTH ? unfinished + lines[0] : unfinished;
      unfinished = lines.pop() ?? "";
      yield lines;
    }
    unfinished += decoder.decode();
    if (unfinished) yield [unfinished];
  } finally {
    closeSync(descriptor);
  }
}

function openIfReadable(path: string): number | undefined {
  try {
    return openSync(path, "r");
  } catch (error) {
    if (["ENOENT", "EACCES", "EPERM"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}
