import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { createScratch } from "../../test/scratch.js";

const PIPELINE = `digraph {
  find [shape=parallelogram, tool_command="cat list", output_key=files]
  each [shape=component, for_each="context.files", as=file, pilot=2, max_parallel=1]
  work [shape=parallelogram, tool_command="echo \\"$file\\" >> seen; test \\"$file\\" != bad"]
  join [shape=tripleoctagon]
  start -> find -> each -> work -> join -> exit
}`;

it("pauses after a pilot, resumes with the same list, and names the item that failed", async () => {
  const list = "[id].js\n$(touch oops)\nbad\nlast\n";
  const scratch = createScratch({ "../p.dot": PIPELINE, list });
  const paused = (await scratch.run("run", "../p.dot", "--json")).lines.at(-1);
  expect(paused).toMatchObject({ status: "paused", pauses: [{ cause: "pilot", node: "each" }] });
  expect(paused.reason).toMatch(/2 of 4 items.*- \[id\]\.js: success.*projected/s);

  scratch.write("list", "other\n");
  const ended = (await scratch.run("resume", paused.runId, "--json")).lines.at(-1);
  expect(ended).toMatchObject({ status: "fail", reason: expect.stringContaining("1 of 4 items failed\n- bad: ") });
  expect(scratch.read("seen")).toBe(list);
  expect(scratch.has("oops")).toBe(false);
});

it("checks the manual's pipeline, and passes the manual's scenario for it", async () => {
  const blocks = (page, language) =>
    readFileSync(new URL(`../../../../docs/${page}`, import.meta.url), "utf8")
      .split(`\`\`\`${language}\n`)
      .slice(1)
      .map((text) => text.split("```", 1)[0]);
  const scratch = createScratch({
    "p.dot": blocks("for-each.md", "dot")[0],
    "p.test.toml": blocks("testing-pipelines.md", "toml").find((text) => text.includes("landings")),
  });
  expect((await scratch.run("check", "p.dot")).stdout).toContain("no findings; every case was explored");
  expect((await scratch.run("test", "p.dot")).stdout).toContain("1 passed;");
});
