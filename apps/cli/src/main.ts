#!/usr/bin/env node
import { runProgram } from "./program.js";
import { reportError } from "./terminal/errors.js";
import { watchOutputs } from "./terminal/print.js";

const args = process.argv.slice(2);
const debug = args.includes("--debug");

watchOutputs();
process.on("uncaughtException", (error) => process.exit(reportError(error, { debug })));

try {
  await runProgram(args);
} catch (error) {
  process.exitCode = reportError(error, { debug });
}
