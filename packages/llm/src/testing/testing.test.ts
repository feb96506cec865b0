import { describe, expect, onTestFinished, test } from "vitest";
import { callOf, hello, PROTOCOLS, resultOf } from "../../test/wire.js";
import { Client, Message, NetworkError } from "../index.js";
import { scriptedClient, startScriptedServer } from "./index.js";

async function serve(script) {
  const server = await startScriptedServer(script);
  onTestFinished(() => server.close());
  return { ...server, client: Client.fromEnv(server.env) };
}

test.each([
  [[Message.assistant([callOf("a")]), ...hello], "The tool call a is not followed by its result"],
  [[resultOf("a")], "The tool result a answers no call"],
  [[], "The script has 0 replies"],
])("the scripted client refuses what a provider would: %#", async (rest, message) => {
  await expect(scriptedClient([]).complete({ model: "any", messages: [...hello, ...rest] })).rejects.toThrow(message);
});

test("the scripted server refuses an unanswered call", async () => {
  const { url } = await serve(["ok"]);
  const messages = [{ role: "assistant", content: [{ type: "tool_use", id: "a", name: "w", input: {} }] }];
  const response = await fetch(`${url}/v1/messages`, {
    method: "POST",
    body: JSON.stringify({ model: "m", messages }),
  });
  expect([response.status, await response.text()]).toEqual([
    400,
    expect.stringContaining("not followed by its result"),
  ]);
});

describe.each(PROTOCOLS)("the scripted server, as $provider,", ({ provider, model }) => {
  const request = { provider, model, messages: [...hello, Message.assistant([callOf("a")]), resultOf("a")] };

  test("hands the script the request in the unified form", async () => {
    const { client, requests } = await serve(
      ({ n, turn, request }) => `${n} ${turn} ${request.model} ${Message.text(request.messages[0])}`,
    );
    expect((await client.complete(request)).text).toBe(`0 1 ${model} Hello`);
    expect(requests).toMatchObject([{ provider }]);
  });

  test("acts out failures", async () => {
    const { client } = await serve([
      { error: { status: 429, retryAfterMs: 5 } },
      { error: new NetworkError("down") },
      { text: "Ha", error: new NetworkError("cut") },
    ]);
    await expect(client.complete(request)).rejects.toMatchObject({ name: "RateLimitError", retryAfterMs: 5 });
    await expect(client.complete(request)).rejects.toMatchObject({ name: "NetworkError" });
    await expect(client.complete(request)).rejects.toMatchObject({ name: "StreamError" });
  });
});
