// The replies that the benchmark's server sends, in Anthropic's protocol, and the text that a client must get from each.

export const MODEL = "claude-haiku-4-5";
export const PARAMETERS = { type: "object", properties: { content: { type: "string" } }, required: ["content"] };

const WORDS = ["The", " quick", " brown", " fox", " jumps", " over", " the", " naïve", " dog", ".\n"];
const words = (count) => Array.from({ length: count }, (_, index) => WORDS[index % WORDS.length]);
const inTwenties = (text) => text.match(/.{1,20}/gs);

function frames(block, deltas, stopReason) {
  const usage = { input_tokens: 10, output_tokens: deltas.length };
  return [
    {
      type: "message_start",
      message: { id: "msg", type: "message", role: "assistant", model: MODEL, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index: 0, delta })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: stopReason, stop_sequence: null }, usage },
    { type: "message_stop" },
  ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
}

function textReply(pieces) {
  const deltas = pieces.map((text) => ({ type: "text_delta", text }));
  return { frames: frames({ type: "text", text: "" }, deltas, "end_turn"), expected: pieces.join("") };
}

export const WORKLOADS = {
  /** `size` deltas. */
  text: (size) => textReply(words(size)),

  /** The same with a space in each event, so that the SDK's shortcut for Anthropic's exact spelling does not apply. */
  respelt(size) {
    const reply = textReply(words(size));
    return { ...reply, frames: reply.frames.map((frame) => frame.replace("{", "{ ")) };
  },

  /** One call whose argument has `size` characters. */
  tool(size) {
    const content = words(size).join("").slice(0, size);
    const deltas = inTwenties(JSON.stringify({ content })).map((piece) => ({
      type: "input_json_delta",
      partial_json: piece,
    }));
    return {
      frames: frames({ type: "tool_use", id: "toolu_1", name: "write", input: {} }, deltas, "tool_use"),
      expected: content,
    };
  },

  /** An object with one list of `size` small objects. */
  object(size) {
    const items = words(size).map((name, id) => ({ id, name, tags: ["a", "b"] }));
    return textReply(inTwenties(JSON.stringify({ items })));
  },
};
