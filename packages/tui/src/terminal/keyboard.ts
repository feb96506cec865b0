import { type Key, KeyDecoder } from "../input/keys.js";

const PASTE_MARKERS_ON = "\x1b[?2004h";
const RESTORE = "\x1b[?2004l\x1b[?25h";
const PATIENCE_MS = { sequence: 50, paste: 3000 };

/** The two ends of a terminal. */
export interface Terminal {
  readonly input: NodeJS.ReadStream;
  readonly output: NodeJS.WriteStream;
}

/** Reads keys in raw mode until the function that it returns is called, or the process exits, however it does. */
export function readKeys({ input, output }: Terminal, onKey: (key: Key) => void): () => void {
  const decoder = new KeyDecoder();
  let timer: NodeJS.Timeout | undefined;

  function onData(chunk: string): void {
    clearTimeout(timer);
    const keys = decoder.feed(chunk, performance.now());
    const { waitsFor } = decoder;
    if (waitsFor) timer = setTimeout(() => decoder.flush().forEach(onKey), PATIENCE_MS[waitsFor]);
    keys.forEach(onKey);
  }

  function restore(): void {
    clearTimeout(timer);
    process.off("exit", restore);
    input.off("data", onData).pause();
    if (!input.destroyed) input.setRawMode(false);
    output.write(RESTORE);
  }

  process.on("exit", restore);
  input.setRawMode(true);
  input.setEncoding("utf8").on("data", onData).resume();
  output.write(PASTE_MARKERS_ON);
  return restore;
}
