import { harmless, harmlessOutput, painterFor, type Style } from "@attractor/tui/text";

const stdoutWatcher = new AbortController();

/** Fires when nobody reads stdout any longer, as after `| head`. A command that only prints should then stop. */
export const stdoutClosed: AbortSignal = stdoutWatcher.signal;

/** Keeps a closed pipe or terminal from ending the process, and so the run that it was showing. */
export function watchOutputs(): void {
  process.stdout.on("error", (error) => {
    if (!stdoutClosed.aborted && !isReaderGone(error)) {
      printError(`error: Cannot write the output: ${error.message}`);
      process.once("exit", () => {
        process.exitCode ||= 1;
      });
    }
    stdoutWatcher.abort(error);
  });
  process.stderr.on("error", () => {
    // There is nowhere left to say so.
  });
}

function isReaderGone({ code }: NodeJS.ErrnoException): boolean {
  return code === "EPIPE" || code === "EIO" || code === "ECONNRESET";
}

/** Prints a result on stdout, as harmless text. */
export function print(text: string): void {
  process.stdout.write(`${harmless(text)}\n`);
}

/** Prints progress or an error on stderr, as harmless text. */
export function printError(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

/** Prints a line of progress on stderr, in a style. */
export function note(style: Style, text: string): void {
  process.stderr.write(`${painterFor(process.stderr)(style, harmlessOutput(text))}\n`);
}

/** Prints a value as one line of JSON on stdout. What a terminal would obey, or take for a line end, is escaped. */
export function printJson(value: unknown): void {
  const json = JSON.stringify(value).replace(
    /[\u007F-\u009F\u2028-\u202E\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  process.stdout.write(`${json}\n`);
}

/** Whether a person is there, at a terminal that can move its cursor. */
export function hasTerminal(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true && process.env.TERM !== "dumb";
}
