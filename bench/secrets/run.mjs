// Times a command that prints much, with 50 secrets to mask and with no masking, each in a process of its own.
// Usage: pnpm bench secrets [megabytes] [rounds]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const TARGET = 1.5;
const BLOCK_BYTES = 1_000_000;
const packages = join(import.meta.dirname, "../../packages");

/** Values of 12 to 61 characters. Half are in the environment, and half in `.env`. */
const secrets = Array.from({ length: 50 }, (_, index) => [
  `SERVICE_${index}_TOKEN`,
  createHash("sha512")
    .update(`${index}`)
    .digest("base64url")
    .slice(0, 12 + index),
]);

async function measure(workspace, megabytes, isMasked) {
  const { LocalExecutionEnvironment, Masker } = await import("../../packages/agent/dist/index.js");
  const environment = new LocalExecutionEnvironment({ workingDirectory: workspace });
  const masker = new Masker({ variables: Object.fromEntries(secrets.slice(25)), workspace });
  const log = (name) => join(workspace, "../logs", name);
  await environment.execCommand("true", { timeoutMs: 60_000 });
  const [began, cpuBefore] = [performance.now(), process.cpuUsage()];
  const { stdout } = await environment.execCommand(`yes ../block | head -${megabytes} | xargs cat`, {
    timeoutMs: 600_000,
    logFiles: { stdout: log("stdout"), stderr: log("stderr") },
    onOutput: () => undefined,
    maskOutput: isMasked ? () => masker.stream() : undefined,
  });
  const [ms, { user, system }] = [performance.now() - began, process.cpuUsage(cpuBefore)];
  const megabytesAtPeak = process.resourceUsage().maxRSS / 1024;
  assert.equal(
    secrets.some(([, value]) => stdout.includes(value)),
    !isMasked,
  );
  await environment.cleanup();
  return { ms, cpuMs: (user + system) / 1000, megabytesAtPeak };
}

/** A megabyte of this project's source, in which each secret stands once. */
function block() {
  const folder = join(packages, "pipeline/src");
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts"));
  const source = files.map((name) => readFileSync(join(folder, name), "latin1")).join("");
  const share = BLOCK_BYTES / secrets.length;
  const parts = secrets.map(
    ([, value], index) => source.slice(index * share, (index + 1) * share - value.length) + value,
  );
  return Buffer.from(parts.join("").padEnd(BLOCK_BYTES, "\n"), "latin1");
}

function compare(megabytes, rounds) {
  const root = mkdtempSync(join(tmpdir(), "attractor-bench-"));
  const workspace = join(root, "work");
  const once = (size, isMasked) => {
    const args = [import.meta.filename, "--measure", JSON.stringify([workspace, size, isMasked])];
    return JSON.parse(execFileSync(process.execPath, args, { env: { PATH: process.env.PATH, HOME: root } }));
  };
  try {
    mkdirSync(workspace);
    writeFileSync(join(root, "block"), block());
    writeFileSync(
      join(workspace, ".env"),
      secrets
        .slice(0, 25)
        .map((pair) => `${pair.join("=")}\n`)
        .join(""),
    );
    const samples = Array.from({ length: rounds }, () => [once(megabytes, false), once(megabytes, true)]);
    const median = (side, field) => samples.map((pair) => pair[side][field]).sort((a, b) => a - b)[rounds >> 1];
    console.log(`${megabytes} MB of output, medians of ${rounds}`);
    console.table(
      ["ms", "cpuMs", "megabytesAtPeak"].map((field) => ({
        measure: field,
        "no masking": Math.round(median(0, field)),
        "50 secrets": Math.round(median(1, field)),
        ratio: Number((median(1, field) / median(0, field)).toFixed(2)),
      })),
    );
    const tenth = Math.ceil(megabytes / 10);
    console.log(`With ${tenth} MB and 50 secrets, the peak is ${once(tenth, true).megabytesAtPeak.toFixed(0)} MB.`);
    console.log(
      `The target for the time is ${TARGET}: ${median(1, "ms") <= TARGET * median(0, "ms") ? "met" : "MISSED"}.`,
    );
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

const [first = "1000", second = "5"] = process.argv.slice(2);
if (first === "--measure") console.log(JSON.stringify(await measure(...JSON.parse(second))));
else compare(Number(first), Number(second));
