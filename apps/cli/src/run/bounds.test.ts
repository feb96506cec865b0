import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startScriptedServer } from "@attractor/llm/testing";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createScratch } from "../../test/scratch.js";

const ONE_STAGE = 'digraph { work [shape=tab, prompt="Work."] start -> work -> exit }';
const HAIKU = ["--model", "claude-haiku-4-5"];
const usage = (inputTokens) => ({ inputTokens, outputTokens: 10, totalTokens: inputTokens + 10 });

async function withModel(dot, script, files = {}) {
  const server = await startScriptedServer(script);
  onTestFinished(() => server.close());
  const scratch = createScratch({ "p.dot": dot, ...files });
  Object.assign(scratch.env, server.env);
  return { ...scratch, requests: server.requests };
}

describe("the bound on cost", () => {
  it("is passed by one reply at most, however many branches ask at once", async () => {
    const branches = Array.from({ length: 12 }, (_, index) => `b${index}`).join(" ");
    const dot = `digraph { fan [shape=component, max_parallel=12] join [shape=tripleoctagon]
      start -> fan  node [shape=tab, prompt="Work."] fan -> {${branches}} -> join  join -> exit  exit [shape=Msquare] }`;
    const scratch = await withModel(dot, () => sleep(200, { text: "Done.", usage: usage(150_000) }));
    const { lines } = await scratch.run("run", "p.dot", ...HAIKU, "--max-cost", "1", "--json");
    expect(lines.at(-1)).toMatchObject({ status: "paused", costUsd: expect.closeTo(1.05, 2) });
    expect(scratch.requests).toHaveLength(7);
  });

  const THREE_STAGES = `digraph { start [shape=Mdiamond] exit [shape=Msquare]
    node [shape=tab, prompt="Work."] start -> a -> b -> c -> exit }`;
  const UNLISTED = ["run", "p.dot", "--model", "claude-opus-9", "--max-cost", "1", "--json"];

  it("counts a hosted model that the catalog lacks at a price that it names once, also after a resume", async () => {
    const scratch = await withModel(THREE_STAGES, () => ({ text: "Done.", usage: usage(60_000) }));
    const { lines, stderr } = await scratch.run(...UNLISTED);
    expect(lines.at(-1)).toMatchObject({ status: "paused", costUsd: 0, unpricedTokens: 120_020 });
    expect(lines.at(-1).reason).toContain("$1.20 is at assumed prices");
    expect(stderr.match(/The price of claude-opus-9 is not known.*\$10 in and \$50 out/g)).toHaveLength(1);
    expect(stderr).toContain("--max-cost 3");
    expect((await scratch.run("resume", "last")).code).toBe(3);
    expect(scratch.requests).toHaveLength(2);
  });

  it("goes by the price in the user's settings, and not by one in a folder that is not trusted", async () => {
    const prices = '[prices."claude-opus-9"]\ninput = 1\noutput = 0\n';
    const files = { ".attractor/config.toml": prices };
    const scratch = await withModel(THREE_STAGES, () => ({ text: "Done.", usage: usage(60_000) }), files);
    expect((await scratch.run(...UNLISTED)).lines.at(-1).status).toBe("paused");
    scratch.write("../.config/attractor/config.toml", prices);
    const { lines } = await scratch.run(...UNLISTED);
    expect(lines.at(-1)).toMatchObject({ status: "success", costUsd: expect.closeTo(0.18, 5), unpricedTokens: 0 });
  });

  const canMount = spawnSync("sh", ["-ec", "d=$(mktemp -d); mount -t tmpfs none $d; umount $d"]).status === 0;

  it.skipIf(!canMount)("keeps a reply that arrives on a full disk", async () => {
    const scratch = await withModel(ONE_STAGE, () => {
      spawnSync("sh", ["-c", "cat /dev/zero > fill"], { cwd: scratch.home });
      return { text: "paid ".repeat(3000), usage: usage(100_000) };
    });
    mkdirSync(scratch.home);
    execFileSync("mount", ["-t", "tmpfs", "-o", "size=8m", "none", scratch.home]);
    onTestFinished(() => void execFileSync("umount", ["--lazy", scratch.home]));
    await scratch.run("run", "p.dot", ...HAIKU);
    rmSync(join(scratch.home, "fill"));
    const { lines } = await scratch.run("resume", "last", "--json");
    expect(lines.at(-1)).toMatchObject({ status: "success", costUsd: expect.closeTo(0.1, 3) });
    expect(scratch.requests).toHaveLength(1);
  });
});

it("counts the time that a run had before it was killed", async () => {
  const dot = 'digraph { wait [shape=parallelogram, tool_command="touch began; sleep 600"] start -> wait -> exit }';
  const scratch = createScratch({ "p.dot": dot });
  const { child, done } = scratch.start(["run", "p.dot", "--max-duration", "100s"]);
  await vi.waitUntil(() => scratch.has("began"), { timeout: 60_000 });
  await sleep(3500);
  child.kill("SIGKILL");
  await done;
  const { lines } = await scratch.run("status", "--json");
  expect(lines[0].durationMs).toBeGreaterThan(2000);
});
