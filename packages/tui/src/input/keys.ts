/**
 * What the keyboard sent. A `name` is like `enter`, `ctrl+c` or `alt+left`.
 * `pasted` text came at once rather than key by key, and so may never confirm anything.
 */
export type Key = { readonly name: "text"; readonly text: string; readonly pasted: boolean } | NamedKey;

interface NamedKey {
  readonly name: string;
  readonly text?: undefined;
  readonly pasted?: boolean;
}

const ESC = "\x1b";
const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";
/** A terminal hands over a long paste in pieces, no further apart than this. */
const BURST_GAP_MS = 25;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: keys are control characters
const SEQUENCE = /^\x1b(?:\[([0-?]*)[ -/]*([@-~])|O([A-Z]))/;
const UNFINISHED = /^\x1b(?:\[[0-?]*[ -/]*|O)?$/;
const TEXT_RUN = /^(?:[^\x00-\x1f\x7f]|[\t\r\n])+/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: keys are control characters

const CONTROLS: Readonly<Record<string, string>> = {
  "\r": "enter",
  "\t": "tab",
  "\x7f": "backspace",
  "\b": "backspace",
  [ESC]: "escape",
};
const FINALS: Readonly<Record<string, string>> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  H: "home",
  F: "end",
  Z: "shift+tab",
};
const NUMBERED: Readonly<Record<string, string>> = {
  1: "home",
  3: "delete",
  4: "end",
  5: "pageup",
  6: "pagedown",
  7: "home",
  8: "end",
};
const MODIFIERS: Readonly<Record<string, string>> = { 2: "shift+", 3: "alt+", 5: "ctrl+" };

/** Turns a terminal's input into keys, wherever the input is split. */
export class KeyDecoder {
  #pending = "";
  #paste: string[] | undefined;
  #burstAt = -Infinity;
  #gaveUpOnEscape = false;

  /** What is held back until more comes, or `flush` is called. */
  get waitsFor(): "sequence" | "paste" | undefined {
    return this.#paste ? "paste" : this.#pending ? "sequence" : undefined;
  }

  feed(chunk: string, now: number): Key[] {
    const isLateStart = this.#gaveUpOnEscape && chunk.startsWith(PASTE_START.slice(1));
    this.#gaveUpOnEscape = false;
    this.#pending += isLateStart ? ESC + chunk : chunk;
    const keys: Key[] = [];
    while (this.#pending && (this.#paste || !UNFINISHED.test(this.#pending))) {
      const next = this.#paste ? this.#readPaste(this.#paste) : this.#read(now);
      if (!next) break;
      keys.push(...next);
    }
    return keys;
  }

  /** Gives up waiting: a lone ESC was the Escape key, and a paste has lost its end. */
  flush(): Key[] {
    if (this.#paste) return this.#endPaste([...this.#paste, this.#take(this.#pending.length)]);
    if (this.#pending !== ESC) return [];
    this.#gaveUpOnEscape = true;
    return [{ name: nameOf(this.#take(1)) }];
  }

  #read(now: number): Key[] {
    if (this.#pending.startsWith(PASTE_START)) {
      this.#take(PASTE_START.length);
      this.#paste = [];
      return [];
    }
    const [sequence, parameters = "", final, shifted] = SEQUENCE.exec(this.#pending) ?? [];
    if (sequence) {
      this.#take(sequence.length);
      return [{ name: sequenceName(parameters, final ?? shifted ?? "") }];
    }
    if (this.#pending.startsWith(ESC) && this.#pending[1] !== ESC)
      return [{ name: `alt+${nameOf(this.#take(2).slice(1))}` }];
    const run = TEXT_RUN.exec(this.#pending)?.[0];
    return run ? this.#readRun(this.#take(run.length), now) : [{ name: nameOf(this.#take(1)) }];
  }

  /** Without paste markers, a line break with more text right behind it is the sign of a paste. */
  #readRun(run: string, now: number): Key[] {
    if (now - this.#burstAt < BURST_GAP_MS || /[\r\n\t][^\r\n\t]|[^\r\n\t]\r?\n|.\r\r/.test(run)) {
      this.#burstAt = now;
      return [pasted(run)];
    }
    const isBurst = [...run.slice(0, 3)].length > 1;
    return (run.match(/[\r\n\t]|[^\r\n\t]+/g) ?? []).map((part) =>
      /[\r\n\t]/.test(part) ? { name: nameOf(part), pasted: isBurst } : { name: "text", text: part, pasted: isBurst },
    );
  }

  #readPaste(parts: string[]): Key[] | undefined {
    const end = this.#pending.indexOf(PASTE_END);
    if (end < 0) {
      parts.push(this.#take(Math.max(0, this.#pending.length - PASTE_END.length)));
      return undefined;
    }
    return this.#endPaste([...parts, this.#take(end + PASTE_END.length).slice(0, end)]);
  }

  #endPaste(parts: string[]): Key[] {
    this.#paste = undefined;
    return [pasted(parts.join(""))];
  }

  #take(length: number): string {
    const taken = this.#pending.slice(0, length);
    this.#pending = this.#pending.slice(length);
    return taken;
  }
}

function pasted(text: string): Key {
  return { name: "text", text: text.replace(/\r\n?/g, "\n"), pasted: true };
}

function nameOf(character: string): string {
  const code = character.charCodeAt(0);
  return CONTROLS[character] ?? (code < 0x20 ? `ctrl+${String.fromCharCode(code + 0x60)}` : character);
}

function sequenceName(parameters: string, final: string): string {
  const [first = "", modifier = "", third] = parameters.split(";");
  // These two forms are how terminals send the likes of Shift-Enter.
  const code = final === "u" ? first : first === "27" ? third : undefined;
  const name = code ? nameOf(String.fromCharCode(Number(code))) : final === "~" ? NUMBERED[first] : FINALS[final];
  return (MODIFIERS[modifier] ?? "") + (name ?? "unknown");
}
