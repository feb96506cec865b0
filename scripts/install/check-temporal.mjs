import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { freePort } from "../temporal-server.mjs";
import { folderWith } from "./scratch.mjs";

/** An installed command asks for the optional package, and finds it once `add` has installed it. */
export async function checkTemporal(attractor, add) {
  const home = folderWith();
  const args = ["worker", "--temporal", `127.0.0.1:${await freePort()}`];
  const startWorker = () =>
    promisify(execFile)(attractor, args, { cwd: home, env: { PATH: process.env.PATH, HOME: home } });
  await assert.rejects(startWorker(), /needs the optional package/);
  add();
  await assert.rejects(startWorker(), /Cannot reach Temporal/);
}
