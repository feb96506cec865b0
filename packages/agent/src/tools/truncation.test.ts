import { describe, expect, it } from "vitest";
import { truncateOutput, truncateToolOutput } from "./truncation.js";

const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1).join("\n");

describe("truncation", () => {
  it.each(
    Object.entries({
      read_file: 50_000,
      shell: 30_000,
      grep: 20_000,
      glob: 20_000,
      edit_file: 10_000,
      apply_patch: 10_000,
      write_file: 1000,
      spawn_agent: 20_000,
      constructor: 30_000,
    }),
  )("limits %s to %i characters", (tool, limit) => {
    expect(truncateToolOutput("#".repeat(limit), tool)).toHaveLength(limit);
    const shortened = truncateToolOutput("#".repeat(limit + 77), tool, { toolOutputLimits: {} });
    expect(shortened.replace(/[^#]/g, "")).toHaveLength(limit);
    expect(shortened).toMatch(/\[WARNING: Tool output was truncated\..* 77 characters were removed/);
  });

  it.each(Object.entries({ shell: 256, grep: 200, glob: 500 }))("limits %s to %i lines", (tool, limit) => {
    expect(truncateToolOutput(numbers(limit + 9), tool)).toContain(
      `${limit / 2}\n[... 9 lines omitted ...]\n${limit / 2 + 10}`,
    );
  });

  it("counts all that is gone when both limits apply", () => {
    const shortened = truncateToolOutput(numbers(100_000), "shell");
    expect(shortened).toContain("[WARNING: Tool output was truncated.");
    expect(shortened).toContain(`[... ${100_000 - 256} lines omitted ...]`);
  });

  it("keeps the start of a list of files, where the newest are", () => {
    expect(truncateToolOutput(`newest${"x".repeat(30_000)}`, "glob")).toMatch(/^newest/);
  });

  it("takes other limits", () => {
    expect(truncateToolOutput("abcdef", "shell", { toolOutputLimits: { shell: 2 } })).toMatch(/^a\n.*\nf$/s);
    expect(truncateToolOutput("a\nb\nc", "read_file", { toolLineLimits: { read_file: 2 } })).toMatch(/1 lines omitted/);
  });

  it.each(["head_tail", "head", "tail"])("never cuts a character in half (%s)", (mode) => {
    for (let limit = 0; limit < 12; limit++) {
      expect(truncateOutput(`a${"😀".repeat(50)}`, limit, mode).isWellFormed()).toBe(true);
    }
  });
});
