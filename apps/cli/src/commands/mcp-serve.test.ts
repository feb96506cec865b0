import { execFileSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, it, onTestFinished, vi } from "vitest";
import { tool } from "../../../../packages/pipeline/test/scratch.js";
import { graph } from "../../../../packages/pipeline/test/walk.js";
import { eventually, isRunning } from "../../../../test/machine.js";
import { CLI, createScratch } from "../../test/scratch.js";

it("serves the SDK's client within its flags, writes nothing else to stdout, and leaves no process", async () => {
  // A confined command has process ids of its own, so it is known by its words.
  const sleep = `sleep 60.${process.pid}`;
  const isSleeping = () => execFileSync("ps", ["-A", "-o", "args="], { encoding: "utf8" }).split("\n").includes(sleep);
  const dot = graph(`${tool("work", `echo noise; exec ${sleep}`)} start -> work -> exit`);
  const { cwd, env } = createScratch({ "own.dot": dot });
  const args = [CLI, "mcp-serve", "--permissions=read-only", "--max-cost=2"];
  const transport = new StdioClientTransport({ command: process.execPath, args, cwd, env, stderr: "ignore" });
  const client = Object.assign(new Client({ name: "test", version: "1" }), { onerror: vi.fn() });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const start = async (request) => (await client.callTool({ name: "start_run", arguments: request })).content[0].text;

  expect(await start({ dot })).toMatch(/^forbidden: .*read-only/);
  expect(await start({ file: "own.dot", maxCostUsd: 3 })).toMatch(/^forbidden: maxCostUsd may be at most 2,/);
  expect(JSON.parse(await start({ file: "own.dot" }))).toMatchObject({ status: "running" });
  await vi.waitUntil(isSleeping, eventually);
  const { pid } = transport;
  await client.close();
  expect({ server: isRunning(pid), command: isSleeping() }).toEqual({ server: false, command: false });
  expect(client.onerror).not.toHaveBeenCalled();
});
