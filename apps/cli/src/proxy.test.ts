import { startScriptedServer } from "@attractor/llm/testing";
import { expect, it, onTestFinished } from "vitest";
import { createScratch } from "../test/scratch.js";

it("reaches a provider on loopback directly while a proxy is set", async () => {
  const server = await startScriptedServer(["Hello."]);
  onTestFinished(() => server.close());
  // Nothing can listen on port 0.
  const env = { ...server.env, HTTP_PROXY: "http://127.0.0.1:0", HTTPS_PROXY: "http://127.0.0.1:0" };
  const { done } = createScratch().start(["agent", "-p", "Hi", "--model", "claude-haiku-4-5", "--json"], { env });
  expect((await done).lines.at(-1)).toMatchObject({ status: "success", text: "Hello." });
});
