// Asks for statuses from a thread of its own, so that the subscribers' parsing is not counted as the server's delay.
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { timed } from "./client.mjs";

const { urls, most } = workerData;
const PAUSE_MS = 2;
const WARM_UP = 200;

let stopped = false;
parentPort.once("message", () => {
  stopped = true;
});
const times = [];
for (let n = 0; !stopped && times.length < most; n++) {
  const ms = await timed(urls[n % urls.length]);
  if (n === WARM_UP) parentPort.postMessage("warm");
  if (n >= WARM_UP) times.push(ms);
  await sleep(PAUSE_MS);
}
parentPort.postMessage(times);
