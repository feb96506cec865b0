// The replies that the benchmark's server sends, and the text that a client must get from each.

export const MODEL = "claude-haiku-4-5";
export const PARAMETERS = { type: "object", properties: { content: { type: "string" } }, required: ["content"] };

/** For each protocol: a model, the path of its requests, and where an event has its text. */
export const PROTOCOLS = {
  anthropic: { model: MODEL, path: "/v1/messages", textOf: (event) => event.delta?.text },
  openai: { model: "gpt-5.2", path: "/v1/responses", textOf: (event) => event.delta },
  gemini: {
    model: "gemini-3.8-flash",
    path: "/v1beta/models/gemini-3.8-flash:streamGenerateContent",
    textOf: (event) => event.candidates[0].content.parts[0].text,
  },
  "openai-compatible": {
    model: "qwen3",
    path: "/v1/chat/completions",
    textOf: (event) => event.choices[0]?.delta.content,
  },
  ollama: { model: "qwen3:8b", path: "/api/chat", textOf: (event) => event.message.content },
};

/** Prose and code, so that the SDK's search for think tags and printed calls has something to look at. */
const PROSE =
  "The quick brown fox jumps over the naïve dog.\nThen it calls `jump` again, and reads what that returns:\n";
const CODE = "if (count < limit) {\n  return items[count];\n}\n";
const WORDS = (PROSE + CODE).match(/ ?[\p{L}]+|\s*\S\n?/gu);
const words = (count) => Array.from({ length: count }, (_, index) => WORDS[index % WORDS.length]);
const inTwenties = (text) => text.match(/.{1,20}/gs);

function toolCallFrames(deltas) {
  const usage = { input_tokens: 10, output_tokens: deltas.length };
  return [
    {
      type: "message_start",
      message: { id: "msg", type: "message", role: "assistant", model: MODEL, content: [], usage },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: { type: "tool_use", id: "toolu_1", name: "write", input: {} },
    },
    ...deltas.map((delta) => ({ type: "content_block_delta", index: 0, delta })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "tool_use", stop_sequence: null }, usage },
    { type: "message_stop" },
  ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
}

/** The SDK's scripted server writes the frames. They have fewer fields than a vendor's, which makes a bare loop quicker. */
async function textReply(pieces, protocol) {
  const { startScriptedServer } = await import("../../packages/llm/dist/testing/index.js");
  const server = await startScriptedServer([{ text: pieces }]);
  const { model, path } = PROTOCOLS[protocol];
  const response = await fetch(server.url + path, { method: "POST", body: JSON.stringify({ model }) });
  const body = await response.text();
  await server.close();
  return { body, expected: pieces.join("") };
}

export const WORKLOADS = {
  /** `size` deltas. */
  text: (size, protocol) => textReply(words(size), protocol),

  /** One call whose argument has `size` characters, in Anthropic's protocol. */
  tool(size) {
    const content = words(size).join("").slice(0, size);
    const deltas = inTwenties(JSON.stringify({ content })).map((piece) => ({
      type: "input_json_delta",
      partial_json: piece,
    }));
    return {
      body: toolCallFrames(deltas).join(""),
      expected: content,
    };
  },

  /** An object with one list of `size` small objects. */
  object(size, protocol) {
    const items = words(size).map((name, id) => ({ id, name, tags: ["a", "b"] }));
    return textReply(inTwenties(JSON.stringify({ items })), protocol);
  },
};
