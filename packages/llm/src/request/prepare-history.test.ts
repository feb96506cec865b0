import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { callOf, hello, PNG, resultOf, send, weather } from "../../test/wire.js";
import { Message } from "../index.js";
import { prepareHistory } from "./prepare-history.js";

const reader = { provider: "p", model: "m", callIds: /^[\w-]{1,40}$/, accepts: () => true, warn() {} };
const turnsOf = async (...messages) => (await prepareHistory(messages, reader)).turns;

test("any conversation comes out with each call answered once, by a valid id, and nothing empty", async () => {
  const id = fc.constantFrom("a", "b", "", "x|y", "z".repeat(99));
  const text = fc.constantFrom("", " \n", "words");
  const part = fc.oneof(
    text,
    id.map((each) => callOf(each)),
    fc.constant({ kind: "thinking", thinking: { text: "Hm" } }),
  );
  const message = fc.oneof(
    text.map(Message.user),
    fc.array(part, { maxLength: 4 }).map(Message.assistant),
    id.map((each) => resultOf(each)),
  );
  const property = fc.asyncProperty(fc.array(message), async (messages) => {
    const turns = await turnsOf(...messages, ...hello);
    const ids = [];
    for (const [index, { role, parts = [] }] of turns.entries()) {
      const calls = parts.filter(({ kind }) => kind === "tool_call");
      ids.push(...calls.map(({ toolCall }) => toolCall.id));
      expect(turns[index + 1]?.results?.map(({ call }) => call) ?? []).toEqual(calls);
      expect(role === "tool" || parts.some(({ kind }) => kind !== "thinking")).toBe(true);
      expect(parts.every((each) => each.text?.trim() !== "")).toBe(true);
    }
    expect([turns[0].role, new Set(ids).size, ids.every((each) => reader.callIds.test(each))]).toEqual([
      "user",
      ids.length,
      true,
    ]);
  });
  await fc.assert(property);
});

test("a late result moves up to its call, and one that has no call is dropped with a warning", async () => {
  const { body, warnings } = await send("vllm", {
    messages: [...hello, Message.assistant([callOf("a")]), Message.user("Wait"), resultOf("a"), resultOf("gone")],
  });
  expect(body.messages.map(({ content }) => content)).toEqual(["Hello", null, "sunny", "Wait"]);
  expect(warnings).toEqual(["orphaned_result"]);
});

test("a tool message may hold plain text", async () => {
  const turns = await turnsOf(...hello, Message.assistant([callOf("a")]), {
    role: "tool",
    toolCallId: "a",
    content: [{ kind: "text", text: "hi" }],
  });
  expect(turns[2].results).toMatchObject([{ text: "hi", isError: false }]);
});

test("reasoning goes only to the model that made it", async () => {
  const reply = (model) =>
    Message.assistant([{ kind: "thinking", thinking: { text: "Hm" }, providerState: { provider: "p", model } }, "So"]);
  const turns = await turnsOf(...hello, reply("m"), ...hello, reply("other"));
  expect([turns[1].parts.length, turns[3].parts.length]).toEqual([2, 1]);
});

test("a file that the next model cannot take becomes a note, and a text file is text for all", async () => {
  const audio = { kind: "audio", audio: { data: "UklGRiQAAABXQVZF" } };
  const notes = { kind: "document", document: { data: Buffer.from("Buy milk"), fileName: "notes.md" } };
  const { text, warnings } = await send("ollama", {
    messages: [Message.user([audio]), Message.assistant("Heard."), Message.user([notes])],
  });
  expect(text).toMatch(/audio\/wav was here.*notes\.md.*Buy milk/);
  expect(warnings).toEqual(["unsupported_content"]);
});

test.each(["anthropic", "openai", "gemini", "openai-compatible", "ollama"])(
  "a tool's image survives JSON and reaches %s",
  async (provider) => {
    const messages = [
      ...hello,
      Message.assistant([callOf("a")]),
      resultOf("a", "A map", { imageData: Buffer.from(PNG, "base64") }),
    ];
    expect((await send(provider, { messages: JSON.parse(JSON.stringify(messages)) })).text).toContain(PNG);
  },
);

const image = (data) => ({ messages: [Message.user([{ kind: "image", image: data }])] });

test.each([
  [{ messages: [Message.user(" ")] }, "no message with anything in it"],
  [{ messages: [{ role: "user", content: 7 }] }, "messages[0].content must be a list of parts"],
  [{ messages: [{ role: "user", content: [{ type: "text", text: "Hi" }] }] }, "messages[0].content[0] is not a part"],
  [{ messages: [{ role: "robot", content: [] }] }, "needs one of the roles"],
  [image({}), "needs either a url, or data"],
  [image({ url: "./absent.png" }), '"./absent.png" is a local path'],
  [image({ url: "photo.png" }), "A path must start with"],
  [{ tools: [weather, weather] }, "Two tools are named weather"],
  [{ tools: [{ ...weather, name: "a b" }] }, 'The tool name "a b"'],
  [{ tools: [weather], toolChoice: { mode: "named", toolName: "x" } }, "toolChoice names x"],
  [{ tools: [{ ...weather, parameters: z.object({}) }] }, "make the tool with tool()"],
  [{ toolChoice: "auto" }, "toolChoice needs a mode"],
  [{ maxTokens: 0.5 }, "maxTokens must be a whole number"],
  [{ reasoningEffort: "extreme" }, "reasoningEffort must be one of"],
])("a bad request is refused before it is sent: %#", async (request, message) => {
  await expect(send("openai", request)).rejects.toMatchObject({
    name: "ConfigurationError",
    message: expect.stringContaining(message),
  });
});
