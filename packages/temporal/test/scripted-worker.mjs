// A worker whose stages end as their pipeline's `script` variable says: node scripted-worker.mjs ADDRESS QUEUE HOME
import { DefaultLogger, Runtime } from "@temporalio/worker";
import { startWorker } from "../dist/index.js";
import { handlers } from "./scripted-handlers.mjs";

const [address, queue, home] = process.argv.slice(2);
Runtime.install({ logger: new DefaultLogger("ERROR") });
const stop = new AbortController();
process.on("SIGTERM", () => stop.abort());
const worker = await startWorker({ address, queue, home, handlers, signal: stop.signal });
console.log("Working");
await worker.done;
