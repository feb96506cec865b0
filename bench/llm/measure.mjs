// Runs in a process of its own, and prints the CPU milliseconds of one import or one workload.
import { createHash } from "node:crypto";

const [contender, workload, url, size] = process.argv.slice(2);

async function timed(work) {
  const before = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(before);
  return { result, ms: (user + system) / 1000 };
}

const imported = await timed(() => import(`./contenders/${contender}.mjs`));
if (workload === "import") {
  console.log(JSON.stringify({ ms: imported.ms }));
} else {
  const run = imported.result[workload === "respelt" ? "text" : workload];
  // Small requests first, so that what a process loads and compiles once is not counted as streaming.
  for (let round = 0; round < 3; round++) await run(`${url}/${workload}/200`);
  await new Promise((resolve) => setTimeout(resolve, 500));
  const { result, ms } = await timed(() => run(`${url}/${workload}/${size}`));
  console.log(JSON.stringify({ ms, digest: createHash("sha256").update(result).digest("hex") }));
}
process.exit(0);
