// Checks pipelines, beside the time that it takes to read and validate them. No other runner has a check to compare with.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { checkPipeline, preparePipeline, readPipelineSource } from "../../packages/pipeline/dist/index.js";

const repeat = (count, statement) => Array.from({ length: count }, (_, n) => statement(n)).join("\n");
const graph = (count, statement) => `digraph { start -> n0\n${repeat(count, statement)}\nn${count} -> exit }`;
const chain = (n) => `n${n} -> n${n + 1}`;
const gate = (n) => `n${n} [goal_gate=true, retry_target=n${n}] ${chain(n)}`;
const fan = (n) =>
  `n${n} [shape=component, join_policy=all_success] n${n} -> {${repeat(8, (b) => `b${n}_${b}`)}} -> n${n + 1}`;

function timed(work) {
  const before = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(before);
  return [result, (user + system) / 1000];
}

function measure(sources) {
  const runs = sources.map((source) => {
    const [{ pipeline }, validate] = timed(() => preparePipeline(source));
    const [{ complete }, check] = timed(() => checkPipeline(pipeline));
    assert(complete);
    return { validate, check };
  });
  const total = (key) => runs.reduce((sum, run) => sum + run[key], 0);
  const times = runs.map(({ check }) => Math.round(check)).sort((a, b) => a - b);
  return {
    "median ms": times[times.length >> 1],
    "slowest ms": times.at(-1),
    "times validate": +(total("check") / total("validate")).toFixed(1),
  };
}

const rows = {};
if (process.env.ATTRACTOR_TEST_DATA) {
  const folder = join(process.env.ATTRACTOR_TEST_DATA, "pipelines");
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".dot"));
  rows[`${files.length} pipelines of other runners`] = measure(
    await Promise.all(files.map((file) => readPipelineSource(join(folder, file)))),
  );
}
rows["1,000 stages in a row"] = measure([graph(1000, chain)]);
rows["10,000 stages in a row"] = measure([graph(10_000, chain)]);
rows["50 goal gates in a row"] = measure([graph(50, gate)]);
rows["50 fans of 8 branches"] = measure([graph(50, fan)]);
console.log(`Node ${process.versions.node}. CPU time of one complete check.`);
console.table(rows);
