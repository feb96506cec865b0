import { scriptedClient } from "@attractor/llm/testing";
import { describe, expect, it } from "vitest";
import { eventually, shell, startSession } from "../../test/emulated-session.js";
import { draftOf, edit } from "../input/draft.js";
import { viewDraft } from "../input/draft-layout.js";
import { KeyDecoder } from "../input/keys.js";
import { renderMarkdown } from "../render/markdown-stream.js";
import { clip, graphemes, widthOf, wrap } from "../text/width.js";

const count = (text, part) => text.split(part).length - 1;
const plain = (text) => text.replace(new RegExp(`${"\x1b"}\\[\\d+m`, "g"), "");

/** A client whose replies wait for `gate` before each piece of text. */
function gated(script, gate) {
  const client = scriptedClient(script);
  const stream = client.stream.bind(client);
  client.stream = async function* (...args) {
    for await (const event of stream(...args)) {
      if (event.type === "text_delta") await gate(event.delta);
      yield event;
    }
  };
  return client;
}

describe("streaming", () => {
  it("writes each of 200 lines once, never clears the screen, and keeps frames small", async () => {
    const lines = Array.from({ length: 200 }, (_, index) => `line <${index}>\n`);
    const gate = (piece) => /0>/.test(piece) && piece !== lines[0] && ui.sees(`<${lines.indexOf(piece) - 1}>`);
    const ui = await startSession([], { client: gated([{ text: lines }], gate) });
    await ui.say("go", "<199>");

    const bytes = ui.writes.join("");
    expect([bytes.includes("\x1b[2J"), bytes.includes("\x1b[3J")]).toEqual([false, false]);
    expect(lines.filter((line) => count(bytes, line.trim()) !== 1)).toEqual([]);
    expect(ui.text().match(/<\d+>/g)).toHaveLength(200);
    expect(count(ui.text(), "context")).toBe(1);
    expect(ui.writes.filter((frame) => frame.includes("Writing")).length).toBeGreaterThan(10);
    expect(Math.max(...ui.writes.map(({ length }) => length))).toBeLessThan(1000);
  });

  it("keeps a paragraph that is taller than the window inside it, through a resize", async () => {
    const words = Array.from({ length: 600 }, (_, index) => `w${index}.`).join(" ");
    const gate = async (piece) => {
      if (piece !== " end") return;
      await ui.sees("w599.");
      await ui.resize(100, 30);
    };
    const ui = await startSession([], { client: gated([{ text: [words, " end"] }], gate) });
    await ui.say("go", "w599. end");
    expect(ui.text().match(/w\d+\./g)).toHaveLength(600);
  });

  it("leaves nothing behind when the window narrows, and works down to one column", async () => {
    const ui = await startSession(["One.", "Two 漢字."]);
    await ui.say("go", "One.");
    await ui.resize(30, 24);
    expect([count(ui.text(), "One."), ui.text().match(/^.*─.*$/gm)]).toEqual([
      1,
      [expect.stringMatching(/^─ ask.*─$/)],
    ]);
    for (const columns of [10, 3, 1]) {
      ui.press("漢");
      await ui.resize(columns, 3);
    }
    await ui.resize(80, 24);
    ui.press("\r");
    await ui.sees("Two 漢字.");
    expect(ui.writes.join("")).not.toContain("\x1b[2J");
  });

  it("obeys no escape sequence from a model or a command, and has no colour when told so", async () => {
    const hostile = "\x1b]0;taken\x07\x1b[2J\x1b[31m";
    const call = shell(String.raw`printf 'a\033]0;taken\007\033[2Jb\n'`);
    const ui = await startSession([{ ...call, text: `x${hostile}` }, "Done."], { mode: "full", colour: false });
    const titles = [];
    ui.emulator.onTitleChange((title) => titles.push(title));
    await ui.say("go", "Done.");
    expect(ui.text()).toMatch(/x␛\]0;taken␇␛\[2J[\s\S]*│ ab/);
    expect([titles, plain(ui.writes.join("")) === ui.writes.join("")]).toEqual([[], true]);
  });
});

describe("pasting", () => {
  const paste = "\x1b[200~a\rb\rc \x1b[201~";

  it("gives one three-line text wherever it is split, however long the pause", () => {
    for (let cut = 1; cut < paste.length; cut++) {
      const decoder = new KeyDecoder();
      const keys = decoder.feed(paste.slice(0, cut), 0);
      if (decoder.waitsFor === "sequence") decoder.flush();
      keys.push(...decoder.feed(paste.slice(cut), 1000));
      expect(keys).toEqual([{ name: "text", text: "a\nb\nc ", pasted: true }]);
    }
  });

  it("tells a burst without markers from quick typing", () => {
    const decoder = new KeyDecoder();
    expect([...decoder.feed("a\rb\rc", 0), ...decoder.feed("\r", 1)].map(({ text }) => text)).toEqual([
      "a\nb\nc",
      "\n",
    ]);
    expect(decoder.feed("hi\r\x1b[A\x1b[13;2u", 500).map(({ name }) => name)).toEqual([
      "text",
      "enter",
      "up",
      "shift+enter",
    ]);
  });

  it.each([[[...paste]], [["a\rb\rc"]]])("makes one draft of %j, and sends nothing", async (pieces) => {
    const ui = await startSession([]);
    pieces.forEach(ui.press);
    await ui.sees(/─\n❯ a\n {2}b\n {2}c$/);
    expect(ui.requests).toEqual([]);
  });

  it("takes 1 MB in one step, and sends it whole", async () => {
    const ui = await startSession(["Got it."], {});
    const text = `${"0123456789 漢字 abcdef\n".repeat(42_000)}last`;
    const before = ui.writes.length;
    for (const piece of `\x1b[200~${text}\x1b[201~`.match(/[\s\S]{1,4096}/g)) ui.press(piece);
    await ui.sees("last");
    expect(ui.writes.length - before).toBe(1);
    ui.press("\r");
    await ui.sees("42001 lines in all");
    await eventually(() => expect(ui.requests.length).toBeGreaterThan(0));
  });

  it("never answers an approval, nor does a sentence that is typed into one", async () => {
    const ui = await startSession([shell("touch made"), "Done."]);
    ui.send("go");
    await ui.sees("Run this command?");
    for (const keys of [
      ..."actually\r",
      "\x1b[A\x1b[B",
      ..."you\r",
      "\x1b[A\x1b[B",
      ..."say\r",
      "\x1b[A\x1b[B",
      "\x1b[200~y\x1b[201~",
      "\x1b[200~\r\x1b[201~",
      "y\r",
      "a\ry\r",
      "\x0f",
    ])
      ui.press(keys);
    await ui.sees("Tool output is hidden");
    expect([ui.text().includes("Run this command?"), ui.has("made")]).toEqual([true, false]);
  });

  it.each([
    ["/quit", (ui) => ui.send("/quit")],
    ["Ctrl-C twice", (ui) => ui.press("\x03\x03")],
    ["Ctrl-D", (ui) => ui.press("\x04")],
    ["a signal", (ui) => ui.stop.abort()],
  ])("is switched off, with raw mode, after %s", async (_, leave) => {
    const ui = await startSession([]);
    expect([ui.emulator.modes.bracketedPasteMode, ui.input.isRaw]).toEqual([true, true]);
    leave(ui);
    expect(await ui.ended).toEqual({ sessionId: undefined });
    await ui.drained();
    expect(ui.emulator.modes).toMatchObject({ bracketedPasteMode: false, wraparoundMode: true });
    expect([ui.input.isRaw, ui.text().includes("─")]).toEqual([false, false]);
  });
});

describe("wide characters", () => {
  const family = "👨‍👩‍👧";
  const sample = `漢字 ${family}e\u0301\t\x1b[31mred 漢${family} text\x1b[39m ${"字".repeat(30)}`;

  it("wrap, clip and lay out at every width, and none is lost or split", () => {
    const bare = plain(sample);
    const squeezed = (rows) => plain(rows.join("")).replace(/\s/g, "");
    const tooWide = (rows, width) =>
      rows.filter((row) => widthOf(row) > width && [...graphemes(plain(row))].length > 1);
    for (let width = 1; width <= 80; width++) {
      const markdown = renderMarkdown(bare, { width, hasColour: true, paint: (_, text) => text });
      for (const rows of [wrap(sample, width), wrap(sample, width, "characters"), markdown]) {
        expect([squeezed(rows), tooWide(rows, width)]).toEqual([squeezed([bare]), []]);
        expect(count(rows.join("\n"), family)).toBe(2);
      }
      expect(squeezed(viewDraft(draftOf(bare), width, 1000).rows)).toBe(squeezed([bare]));
      expect(widthOf(clip(sample, width))).toBeLessThanOrEqual(width);
    }
  });

  it("are removed whole by backspace", () => {
    let draft = draftOf(`漢${family}e\u0301\t`);
    const left = [1, 2, 3, 4].map(() => {
      draft = edit(draft, { name: "backspace" });
      return draft.text;
    });
    expect(left).toEqual([`漢${family}e\u0301`, `漢${family}`, "漢", ""]);
  });

  it("are drawn and edited in the emulator at every width", async () => {
    const ui = await startSession([]);
    ui.press(`\x1b[200~漢字${family}e\u0301\tx\x1b[201~`);
    await ui.sees(/ x$/);
    expect(ui.writes.at(-1)).toContain(`漢字${family}e\u0301    x`);
    for (let columns = 1; columns <= 80; columns++) {
      Object.assign(ui.output, { columns }).emit("resize");
      expect(count(ui.writes.at(-1), "\n")).toBeLessThan(23);
    }
    ui.press("\x7f\x7f\x7f\x7f");
    await ui.sees(/❯ 漢字$/);
    expect(ui.emulator.buffer.active.cursorX).toBe(6);
  });
});
