import { describe, expect, it } from "vitest";
import { expandVariables } from "./graph/expand-variables.js";
import { decodeText } from "./text/decode-text.js";
import { parseDuration } from "./text/duration.js";
import { acceleratorKey, normalizeLabel } from "./text/labels.js";

describe("decodeText", () => {
  const text = "café “x” €\nline\n";
  const utf16 = (value) => Buffer.from(value, "utf16le");
  const utf32 = (value) => Buffer.from(Uint32Array.from([...value], (character) => character.codePointAt(0)).buffer);

  it.each([
    ["UTF-8", Buffer.from(text)],
    ["UTF-8 with a mark", Buffer.from(`\uFEFF${text}`)],
    ["CRLF", Buffer.from(text.replaceAll("\n", "\r\n"))],
    ["CRLF that was converted twice", Buffer.from(text.replaceAll("\n", "\r\r\n"))],
    ["CR", Buffer.from(text.replaceAll("\n", "\r"))],
    ["UTF-16LE", utf16(`\uFEFF${text}`)],
    ["UTF-16BE", utf16(`\uFEFF${text}`).swap16()],
  ])("reads %s", (_name, bytes) => {
    expect(decodeText(bytes)).toBe(text);
  });

  it.each([
    ["Windows-1252", Buffer.from("line\r\ncaf\xe9 \x93x\x94\n", "latin1"), "line 2 is not valid UTF-8"],
    ["Shift JIS", Buffer.of(0x93, 0xfa, 0x96, 0x7b), "line 1 is not valid UTF-8"],
    ["damaged UTF-8", Buffer.concat([Buffer.from("日本"), Buffer.of(0xff)]), "line 1 is not valid UTF-8"],
    ["UTF-16 that is cut short", utf16(`\uFEFF${text}`).subarray(0, -1), "line 2 is not valid UTF-16LE"],
    ["UTF-16 without a mark", utf16("plain\n"), "UTF-16 with no byte order mark"],
    ["UTF-32", utf32(`\uFEFF${text}`), "UTF-32"],
  ])("refuses %s, and says what to do", (_name, bytes, cause) => {
    expect(() => decodeText(bytes)).toThrow(cause);
    expect(() => decodeText(bytes)).toThrow("Save it as UTF-8");
  });
});

it.each([
  ["250ms", 250],
  ["300", 300_000],
  [" 15M ", 900_000],
  ["1h30m", 5_400_000],
  ["1.5 hours", 5_400_000],
  ["1d", 86_400_000],
  ...["", "soon", "-1s", "5x", "1h30", "1.2.3"].map((text) => [text, undefined]),
])("parseDuration(%j) is %s", (text, milliseconds) => {
  expect(parseDuration(text)).toBe(milliseconds);
});

it.each([
  ["[Y] Yes, deploy", "Y", "yes, deploy"],
  ["n) No", "N", "no"],
  ["R - Redo  it ", "R", "redo it"],
  ["[10] Tenth", "10", "tenth"],
  ["e-mail them", "E", "e-mail them"],
  ["[A]", "A", "[a]"],
])("the label %j has the key %s and is compared as %j", (label, key, normalized) => {
  expect([acceleratorKey(label), normalizeLabel(label)]).toEqual([key, normalized]);
});

describe("expandVariables", () => {
  const values = new Map(
    Object.entries({
      name: "N",
      goal: "$name $&",
      "context.tool.output": "T",
      "context.a": "A",
      "response.run-it": "R",
    }),
  );

  it.each([
    ["$name, $name_suffix, $names, $nameé", "N, $name_suffix, $names, $nameé"],
    ["$goal", "$name $&"],
    ["$GOAL $Context.a $NAME $\u007b{ inputs.name }}", "$name $& A $NAME $\u007b{ inputs.name }}"],
    ["$name.md $context.a.b. $context.tool.output.", "N.md A.b. T."],
    ["$\u007bname}_x $\u007bresponse.run-it}", "N_x R"],
    ["$context.tool_stdout $\u007bctx.a} {{ inputs.name }}", "T A N"],
    ["$$name $$ $$other $5 {{ other }}", "$name $$ $$other $5 {{ other }}"],
  ])("expands %j", (text, expanded) => {
    expect(expandVariables(text, (name) => values.get(name))).toBe(expanded);
  });
});
