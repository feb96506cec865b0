import { expect, it } from "vitest";
import { harmless, harmlessLine, harmlessOutput } from "./harmless.js";

it("shows control characters instead of obeying or hiding them", () => {
  expect(harmless("rm -rf x\r\x1b[2Kls\x9b\u202E")).toBe("rm -rf x␍␛[2Kls\uFFFD\uFFFD");
});

it("leaves ordinary text alone", () => {
  expect(harmless("naïve 👩‍💻 日本\tx\r\ny")).toBe("naïve 👩‍💻 日本\tx\ny");
});

it("drops the colours of a program's output", () => {
  expect(harmlessOutput("\x1b[31mFAIL\x1b[0m\nnext")).toBe("FAIL\nnext");
  expect(harmlessLine(" \x1b[31mFAIL\x1b[0m\r\n next\b")).toBe("FAIL next␈");
});
