import { expect, it, onTestFinished, vi } from "vitest";
import { createScratch, tool, until } from "../../../test/scratch.js";
import { readRun } from "../../index.js";

it("counts the time that a stage had before it was interrupted, and not the time until its resume", async () => {
  const scratch = await createScratch();
  const run = await scratch.start(`${tool("t", "test -f on || { touch on; exec sleep 60; }")} ${tool("u", "true")}
    fan [shape=component] join [shape=tripleoctagon] start -> fan -> {t u} -> join -> exit`);
  await until(() => scratch.has("on"));
  const now = Date.now;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + 600_000);
  onTestFinished(() => clock.mockRestore());
  const minutes = (node = "t") =>
    Math.floor(readRun(scratch.store, run.id).stages.find((stage) => stage.node === node).durationMs / 60_000);
  expect([minutes(), minutes("fan")]).toEqual([10, 10]);
  run.cancel();
  const cancelled = await run.result;
  clock.mockImplementation(() => now() + 3_600_000);
  expect(minutes()).toBe(10);
  await scratch.resume(cancelled);
  expect(minutes()).toBe(10);
});
