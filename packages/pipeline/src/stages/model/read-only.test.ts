import { expect, it } from "vitest";
import { calls, createScratch, done } from "../../../test/scratch.js";

const LOOK = 'look [prompt="Look", read_only=true]';
const remove = calls("shell", { command: "rm kept" });

it("gives a read_only stage no way to write, and needs no sandbox for it", async () => {
  const scratch = await createScratch({ kept: "" }, [remove, "Done."]);
  const { status } = await scratch.run(`${LOOK} start -> look -> exit`, { permissions: "auto" });
  const tools = scratch.client.requests[0].tools.map(({ name }) => name).sort();
  expect(tools).toEqual(["glob", "grep", "list_dir", "read_file", "report_outcome"]);
  expect([status, scratch.has("kept")]).toEqual(["success", true]);
});

it("binds a read_only stage in a thread whose other stages write, and only that stage", async () => {
  const script = [done(), remove, "Done.", calls("shell", { command: "touch made" }), done()];
  const scratch = await createScratch({ kept: "" }, script);
  await scratch.run(`default_fidelity=full ${LOOK} a [prompt="A"] b [prompt="B"] start -> a -> look -> b -> exit`);
  expect([scratch.has("kept"), scratch.has("made")]).toEqual([true, true]);
});

it("warns that a back end is not bound", async () => {
  const scratch = await createScratch();
  await scratch.run(`${LOOK} start -> look -> exit`, { backend: { run: async () => "Done." } });
  expect(scratch.eventsOf("warning")).toMatchObject([{ message: expect.stringContaining("read_only") }]);
});

it("shows verify_command the reply of each round", async () => {
  const scratch = await createScratch({}, ["A guess", "The answer"]);
  const check = JSON.stringify('grep answer "$ATTRACTOR_STAGE_DIR/response.md"');
  const { status } = await scratch.run(`${LOOK} look [verify_command=${check}] start -> look -> exit`);
  expect([status, scratch.client.requests.length]).toEqual(["success", 2]);
});
