import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { createScratch, reports, tool } from "../../test/scratch.js";
import { readRun } from "../index.js";
import { RunFold } from "./run-fold.js";

it("gives the same state from a run's events as from its journal", async () => {
  const scratch = await createScratch({}, () => reports("success"));
  const body = `work [prompt=Work] fan [shape=component] join [shape=tripleoctagon] g [shape=hexagon]
    ${tool("a", "true")} ${tool("flaky", "test -f once || { touch once; false; }", "max_retries=1")}
    start -> work -> fan -> {a flaky} -> join -> g -> exit`;
  const { runId } = await scratch.resume(await scratch.run(body), { answers: { g: "exit" } });
  const fold = new RunFold();
  for (const event of scratch.events) fold.apply(event);

  const report = readRun(scratch.store, runId);
  const shared = ({ model, journalId, changes, ...stage }) => stage;
  expect([...fold.stages.values()].map(shared)).toEqual(report.stages.map(shared));
  expect(fold).toMatchObject({ path: report.path, active: [], end: { status: "success" } });
});

it("imports only types and its own part, so that a browser can run it", () => {
  const imported = (name) =>
    readFileSync(new URL(name, import.meta.url), "utf8").match(/(?<=^import (?!type )[^;]*)".*"/gm);
  expect(imported("run-fold.ts")).toEqual(['"./fan-fold.js"']);
  expect(imported("fan-fold.ts")).toBeNull();
});
