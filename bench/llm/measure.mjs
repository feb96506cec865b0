// Runs in a process of its own, and prints the CPU milliseconds of one import or one workload.
import { createHash } from "node:crypto";

const [name, workload, protocol, url, size] = process.argv.slice(2);
/** A name such as "bare/fetch" also says which way the contender is to send. */
const [contender, transport] = name.split("/");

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
  const run = imported.result[workload];
  // Small requests first, so that what a process loads and compiles once is not counted as streaming.
  for (let round = 0; round < 3; round++) await run(`${url}/${workload}/${protocol}/200`, transport, protocol);
  await new Promise((resolve) => setTimeout(resolve, 500));
  const { result, ms } = await timed(() => run(`${url}/${workload}/${protocol}/${size}`, transport, protocol));
  console.log(JSON.stringify({ ms, digest: createHash("sha256").update(result).digest("hex") }));
}
process.exit(0);
