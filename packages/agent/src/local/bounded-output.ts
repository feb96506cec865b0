import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../environment/system-error.js";

const KEPT_BYTES = 256 * 1024;
const MAX_LOG_BYTES = 100_000_000;

/** Where a stream's output goes on disk: a file that gets all of it, or one that is named only if memory overflows. */
type LogTarget = { file: string } | { overflowFile: () => string };

/** Collects a stream in constant memory: its head and its tail, and up to 100 MB in a file. */
export class BoundedOutput {
  readonly #target: LogTarget;
  #head: Buffer | undefined;
  #tail: Buffer[] = [];
  #tailBytes = 0;
  #totalBytes = 0;
  #log: { path: string; descriptor: number } | undefined;
  #loggedBytes = 0;
  #logFailure: string | undefined;

  constructor(target: LogTarget) {
    this.#target = target;
    if ("file" in target) this.#openLog(() => target.file);
  }

  add(chunk: Buffer): void {
    this.#totalBytes += chunk.length;
    this.#writeLog(chunk);
    this.#tail.push(chunk);
    this.#tailBytes += chunk.length;
    if (this.#tailBytes <= 2 * KEPT_BYTES) return;

    if (!this.#head) {
      const all = Buffer.concat(this.#tail);
      this.#head = all.subarray(0, characterStart(all, KEPT_BYTES));
      if ("overflowFile" in this.#target) {
        this.#openLog(this.#target.overflowFile);
        this.#writeLog(all);
      }
    }
    const surplus = this.#tail.findIndex((oldest) => {
      if (this.#tailBytes - oldest.length < KEPT_BYTES) return true;
      this.#tailBytes -= oldest.length;
      return false;
    });
    this.#tail.splice(0, surplus);
  }

  /** Closes the file, and returns the text with a note on whatever is missing from it. */
  finish(streamName: string): { text: string; note?: string } {
    const log = this.#log;
    this.#closeLog();
    const kept = Buffer.concat(this.#tail);
    const failure = this.#logFailure && `The log of ${streamName} could not be written: ${this.#logFailure}`;
    if (!this.#head) return { text: kept.toString(), note: failure };

    const tail = kept.subarray(characterStart(kept, kept.length - KEPT_BYTES + 3));
    const omitted = this.#totalBytes - this.#head.length - tail.length;
    const part = this.#loggedBytes < this.#totalBytes ? "Its first 100 MB are" : "All of it is";
    return {
      text: `${this.#head}\n[... output truncated: ${omitted} bytes omitted ...]\n${tail}`,
      note: `${streamName} was truncated from ${this.#totalBytes} bytes. ${failure ?? `${part} in ${log?.path}.`}`,
    };
  }

  #openLog(choosePath: () => string): void {
    try {
      const path = choosePath();
      mkdirSync(dirname(path), { recursive: true });
      // A command that can write in that folder may have left a link there.
      rmSync(path, { force: true });
      this.#log = { path, descriptor: openSync(path, "wx", 0o600) };
    } catch (error) {
      this.#logFailure = messageOf(error);
    }
  }

  /** Writes synchronously, so that a slow disk slows the command down and nothing queues up in memory. */
  #writeLog(chunk: Buffer): void {
    if (!this.#log || this.#loggedBytes >= MAX_LOG_BYTES) return;
    const part = chunk.subarray(0, MAX_LOG_BYTES - this.#loggedBytes);
    try {
      writeFileSync(this.#log.descriptor, part);
      this.#loggedBytes += part.length;
    } catch (error) {
      this.#logFailure = messageOf(error);
      this.#closeLog();
    }
  }

  #closeLog(): void {
    if (this.#log) closeSync(this.#log.descriptor);
    this.#log = undefined;
  }
}

/** Steps back from the middle of a UTF-8 character to its first byte. */
function characterStart(bytes: Buffer, index: number): number {
  let start = index;
  while (start > index - 3 && ((bytes[start] ?? 0) & 0xc0) === 0x80) start--;
  return start;
}
