// Times items that do nothing: 10,000 against 1,000, and beside a LangGraph.js `Send` with its SQLite checkpointer.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Annotation, END, Send, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { runPipeline } from "../../packages/pipeline/dist/index.js";

const SAMPLES = Number(process.env.SAMPLES ?? 3);
/** How many items each side runs at a time: our default. */
const AT_ONCE = 4;
for (const name of Object.keys(process.env)) if (/^(LANGCHAIN|LANGSMITH)_/.test(name)) delete process.env[name];
setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

// Nothing is deleted before the end: ext4 is slower to create files for a while after many were deleted.
const root = mkdtempSync(join(tmpdir(), "attractor-bench-"));
process.on("exit", () => rmSync(root, { recursive: true }));

const itemsOf = (count) => Array.from({ length: count }, (_, n) => `src/file-${String(n).padStart(5, "0")}.js`);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const rounded = (value) => Number(value.toFixed(2));

function liveKilobytes() {
  collectGarbage();
  return process.memoryUsage().heapUsed / 1024;
}

/**
 * Time, disk and memory for each item. `prepare` opens and builds, and gives the function that runs. Memory is the live
 * heap just after the join, less that before the run. Weighing it is left out of the time, and out of the comparison with
 * the peer, since a forced collection also throws away compiled code.
 */
async function measure(count, prepare, weigh = () => 0) {
  const folder = mkdtempSync(join(root, "sample-"));
  const clocks = () => ({ ms: performance.now(), cpuMs: (process.cpuUsage().user + process.cpuUsage().system) / 1000 });
  const marks = [];
  let [ran, heapAfterJoin] = [0, 0];
  const run = prepare(itemsOf(count), folder, {
    onItem: () => ran++,
    afterJoin() {
      marks.push(clocks());
      heapAfterJoin = weigh();
      marks.push(clocks());
    },
  });
  const heapBefore = weigh();
  marks.push(clocks());
  await run();
  marks.push(clocks());
  assert.equal(ran, count);
  const spent = (key) => (marks[1][key] - marks[0][key] + marks[3][key] - marks[2][key]) / count;
  const kilobytes = Number.parseInt(execFileSync("du", ["-sk", folder], { encoding: "utf8" }), 10);
  return {
    ms: spent("ms"),
    cpuMs: spent("cpuMs"),
    diskKB: kilobytes / count,
    heapKB: (heapAfterJoin - heapBefore) / count,
  };
}

/** Ours is timed from the text of the pipeline, so parsing it and making the database count against it. */
function attractor(items, folder, { onItem, afterJoin }) {
  const source = `digraph { start [shape=Mdiamond] exit [shape=Msquare] find [type=find] work [type=work] after [type=after]
    each [shape=component, for_each=files, max_items=10000, max_parallel=${AT_ONCE}] join [shape=tripleoctagon]
    start -> find -> each -> work -> join -> after -> exit }`;
  const handlers = {
    find: () => ({ status: "success", contextUpdates: { files: items } }),
    work({ context }) {
      onItem();
      return { status: "success", output: context.get("item") };
    },
    after({ context }) {
      afterJoin();
      return { status: context.get("parallel.results").length === items.length ? "success" : "fail" };
    },
  };
  return async () => {
    const options = { store: join(folder, "home"), cwd: folder, env: {}, handlers, snapshots: false };
    assert.equal((await runPipeline(source, options)).status, "success");
  };
}

function langGraph(items, folder, { onItem, afterJoin }) {
  const append = (all, more) => {
    all.push(...more);
    return all;
  };
  const state = Annotation.Root({ files: Annotation(), results: Annotation({ reducer: append, default: () => [] }) });
  const checkpointer = SqliteSaver.fromConnString(join(folder, "checkpoints.db"));
  const compiled = new StateGraph(state)
    .addNode("find", () => ({ files: items }))
    .addNode("work", ({ item }) => {
      onItem();
      return { results: [item] };
    })
    .addNode("after", () => afterJoin() ?? {})
    .addEdge(START, "find")
    .addConditionalEdges("find", ({ files }) => files.map((item) => new Send("work", { item })))
    .addEdge("work", "after")
    .addEdge("after", END)
    .compile({ checkpointer });
  return async () => {
    const options = { configurable: { thread_id: "bench" }, durability: "sync", maxConcurrency: AT_ONCE };
    assert.equal((await compiled.invoke({}, options)).results.length, items.length);
    checkpointer.db.close();
  };
}

/** Runs both sides in turn, and prints their medians with the ratio of the first to the second. */
async function compare(samples, keys, sides) {
  const results = Object.keys(sides).map(() => []);
  for (let sample = 0; sample < samples; sample++) {
    for (const [index, side] of Object.values(sides).entries()) results[index].push(await side());
  }
  const row = (value) => Object.fromEntries(keys.map((key) => [key, rounded(value(key))]));
  const middle = (index, key) => median(results[index].map((result) => result[key]));
  const rows = Object.keys(sides).map((name, index) => [name, row((key) => middle(index, key))]);
  console.table({ ...Object.fromEntries(rows), ratio: row((key) => middle(0, key) / middle(1, key)) });
}

console.log(`Node ${process.versions.node}. For each item; medians of interleaved runs, after a warm-up.`);
for (const side of [attractor, langGraph]) for (let round = 0; round < 3; round++) await measure(1000, side);
await compare(2 * SAMPLES - 1, ["ms", "cpuMs", "diskKB"], {
  "Attractor, 1,000 items": () => measure(1000, attractor),
  "LangGraph.js, 1,000 items": () => measure(1000, langGraph),
});
// The peer's cost for an item grows with their number.
await compare(SAMPLES, ["ms", "cpuMs", "diskKB"], {
  "Attractor, 3,000 items": () => measure(3000, attractor),
  "LangGraph.js, 3,000 items": () => measure(3000, langGraph),
});
await compare(SAMPLES, ["ms", "cpuMs", "diskKB", "heapKB"], {
  "10,000 items": () => measure(10_000, attractor, liveKilobytes),
  "1,000 items": () => measure(1000, attractor, liveKilobytes),
});
