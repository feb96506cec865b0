// The SDK beside a bare loop and three peers: CPU time to stream and to import, and installed size.
// Usage: pnpm bench llm [rounds] [peers, separated by commas]
// With "none" for the peers it stops after the comparison with the bare loop, and needs no package installed here.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { installedMegabytes, locate } from "./installed-size.mjs";
import { PROTOCOLS, WORKLOADS } from "./workloads.mjs";

const ROUNDS = Number(process.argv[2] ?? 5);
const PEERS = {
  anthropic: ["@anthropic-ai/sdk"],
  "pi-ai": ["@earendil-works/pi-ai"],
  vercel: ["ai", "@ai-sdk/anthropic"],
};
const peers = Object.keys(PEERS).filter((name) => process.argv[3]?.split(",").includes(name) ?? true);
const CHUNK_BYTES = 16_384;

const replies = new Map();
async function replyFor(workload, protocol, size) {
  const key = `${workload}/${protocol}/${size}`;
  if (!replies.has(key)) {
    const { body, expected } = await WORKLOADS[workload](Number(size), protocol);
    const bytes = Buffer.from(body);
    const chunks = [];
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) chunks.push(bytes.subarray(at, at + CHUNK_BYTES));
    replies.set(key, { chunks, digest: createHash("sha256").update(expected).digest("hex") });
  }
  return replies.get(key);
}

const server = createServer(async (request, response) => {
  const [, workload, protocol, size] = request.url.split("/");
  request.resume();
  if (request.url.endsWith("/api/show")) return response.end("{}");
  const { chunks } = await replyFor(workload, protocol, size);
  Readable.from(chunks).pipe(response.writeHead(200, { "content-type": "text/event-stream" }));
});
await once(server.listen(0, "127.0.0.1"), "listening");

async function measure([contender, workload, size = 0, protocol = "anthropic"]) {
  const expected = workload === "import" ? undefined : (await replyFor(workload, protocol, size)).digest;
  const url = `http://127.0.0.1:${server.address().port}`;
  const args = [join(import.meta.dirname, "measure.mjs"), contender, workload, protocol, url, size];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: {} });
  const { ms, digest } = JSON.parse(stdout.trim().split("\n").at(-1));
  if (digest !== expected) throw new Error(`${contender} misread ${workload} on ${protocol}.`);
  return ms;
}

/** The median of each job. The jobs take turns, so that other load on the machine falls on all alike. */
async function medians(jobs) {
  const samples = jobs.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, job] of jobs.entries()) samples[index].push(await measure(job));
  }
  return samples.map((times) => times.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]);
}

function report(title, names, values, unit, base) {
  console.log(`\n${title}`);
  for (const [index, value] of values.entries()) {
    const ratio = base ? `${(value / base).toFixed(2).padStart(8)}x` : "";
    console.log(`  ${names[index].padEnd(18)}${value.toFixed(1).padStart(8)} ${unit}${ratio}`);
  }
}

const verdict = (value, target, unit) =>
  console.log(`  target: at most ${target}${unit}: ${value <= target ? "met" : "MISSED"}`);

console.log("100,000 text deltas: the CPU time of stream() over that of a bare loop. The target is at most 1.4.\n");
console.log("| Protocol | `fetch` | `http` |\n| --- | ---: | ---: |");
for (const protocol of Object.keys(PROTOCOLS)) {
  const cells = [];
  for (const transport of ["fetch", "http"]) {
    const names = [`bare/${transport}`, `attractor/${transport}`];
    const [bare, ours] = await medians(names.map((name) => [name, "text", 100_000, protocol]));
    cells.push(`${(ours / bare).toFixed(2)} (${ours.toFixed(0)} ms)${ours / bare > 1.4 ? ", missed" : ""}`);
  }
  console.log(`| ${protocol} | ${cells.join(" | ")} |`);
}
if (peers.length === 0) process.exit(0);

const STREAMS = [
  ["100,000 text deltas, beside the peers", "text", 100_000],
  ["A 200 KB tool call in 20-byte pieces", "tool", 200_000],
];
for (const [title, workload, size] of STREAMS) {
  const names = ["bare/fetch", "attractor/fetch", ...peers];
  const times = await medians(names.map((name) => [name, workload, size]));
  report(title, names, times, "ms", times[0]);
  if (workload === "tool") verdict(times[1] / times[0], 2.5, "x");
}

const sizes = [1000, 10_000, 100_000];
const objects = await medians(sizes.map((size) => ["attractor", "object", size]));
report(
  "streamObject, for a list of",
  sizes.map((size) => `${size} items`),
  objects,
  "ms",
  objects[0],
);
verdict(objects[2] / objects[1], 12, "x the time for 10x the input");

const libraries = ["attractor", ...peers];
const imports = await medians(libraries.map((name) => [name, "import"]));
const fastestPeer = Math.min(...imports.slice(1));
report("Import", libraries, imports, "ms", fastestPeer);
verdict(imports[0] / fastestPeer, 0.25, "x");

const folders = peers.map((name) => PEERS[name].map((each) => locate(each, import.meta.dirname)));
const megabytes = [[join(import.meta.dirname, "../../packages/llm")], ...folders].map(installedMegabytes);
report("Installed size", libraries, megabytes, "MB");
verdict(megabytes[0], 10, " MB");
server.close();
