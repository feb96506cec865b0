// A thread's entry, which Node must be able to run from the source too. Each build puts it beside its other files.
import { parentPort } from "node:worker_threads";
import { instance } from "@viz-js/viz";

const viz = await instance();
parentPort.on("message", (dot) => parentPort.postMessage(viz.renderString(dot, { format: "svg" })));
