// Validates ever larger pipelines, beside @ts-graphviz/ast, which only parses them.
import assert from "node:assert/strict";
import { parse } from "@ts-graphviz/ast";
import { preparePipeline } from "../../packages/pipeline/dist/index.js";

const SIZES = [1000, 10_000, 50_000];
const SAMPLES = Number(process.env.SAMPLES ?? 3);

const repeat = (count, statement) => Array.from({ length: count }, (_, n) => statement(n)).join("\n");

/** Each gives the body of a graph with about that many nodes. */
const SHAPES = {
  chain: (nodes) => {
    const stage = (n) =>
      `n${n} [prompt="Step ${n} of $goal", timeout="5m"]\nn${n} -> n${n + 1} [condition="outcome=success"]`;
    return `node [label="Step"]\nn${nodes - 3}\nstart -> n0\n${repeat(nodes - 3, stage)}\nn${nodes - 3} -> exit`;
  },
  "fan after fan": (nodes) => {
    const fan = (n) => `f${n} [shape=component]\nf${n} -> a${n} -> j${n}\nf${n} -> b${n} -> j${n}\nj${n} -> f${n + 1}`;
    return `node [prompt="Work"]\nstart -> f0\n${repeat(nodes / 4 - 1, fan)}\nf${nodes / 4 - 1} -> exit`;
  },
};

function cpuMicroseconds(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return user + system;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function measure(shape, nodes) {
  const text = `digraph Large {\ngoal="Build it"\nstart [shape=Mdiamond]\nexit [shape=Msquare]\n${shape(nodes)}\n}`;
  const samples = Array.from({ length: SAMPLES }, () => [
    cpuMicroseconds(() => assert.deepEqual(preparePipeline(text).diagnostics, [])),
    cpuMicroseconds(() => parse(text, { maxASTNodes: 0, maxInputSize: 0 })),
  ]);
  const [ours, theirs] = [0, 1].map((side) => median(samples.map((pair) => pair[side])) / nodes);
  return { validate: Math.round(ours), "peer's parse": Math.round(theirs), ratio: +(ours / theirs).toFixed(2) };
}

const rows = {};
for (const [name, shape] of Object.entries(SHAPES)) {
  measure(shape, 2000); // Warms both up.
  for (const nodes of SIZES) rows[`${name}, ${nodes} nodes`] = measure(shape, nodes);
}
console.log(`Node ${process.versions.node}. Microseconds of CPU a node, median of ${SAMPLES} interleaved runs.`);
console.table(rows);
