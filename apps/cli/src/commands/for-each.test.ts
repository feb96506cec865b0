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
