import { describe, expect, test } from "vitest";
import {
  clientAnswering,
  collect,
  framesOf,
  hello,
  PROTOCOLS,
  send,
  sse,
  weather,
  wireFormatOf,
} from "../../test/wire.js";
import { Message, streamObject } from "../index.js";

const CALL = '<tool_call>\n{"name":"weather","arguments":{"city":"Oslo"}}\n</tool_call>';

/** Local servers and gateways speak all the protocols, for models that the catalog lacks. */
const model = "open-model";

describe.each(PROTOCOLS)("$provider", ({ provider }) => {
  const recoversCalls = provider === "ollama" || provider === "openai-compatible";

  /** Streams `content` whole and character by character, which must come to the same. */
  async function read(content, reply = {}) {
    const outcomes = [];
    for (const pieces of [[content], [...content]]) {
      const frames = await framesOf(provider, { text: pieces, ...reply }, model);
      const body = [...frames.content, ...frames.closing].join("");
      const events = await collect(clientAnswering(provider, body).stream({ model, tools: [weather] }));
      const { text, reasoning, toolCalls } = events.at(-1).response;
      const streamed = events.map((event) => (event.type === "text_delta" ? event.delta : "")).join("");
      outcomes.push({ text, streamed, reasoning: reasoning?.trim(), calls: toolCalls.length });
    }
    expect(outcomes[1]).toEqual(outcomes[0]);
    return outcomes[0];
  }

  test.each([
    ["<think>\nHm.\n</think>\n\nNo.", "Hm.", "No."],
    ["\n <thinking>hm</thinking>no", "hm", "no"],
    ["<seed:think>Hm.</seed:think>No.", "Hm.", "No."],
    ["[THINK]Hm.[/THINK]No.", "Hm.", "No."],
    ["◁think▷Hm.◁/think▷No.", "Hm.", "No."],
    ["<reasoning>Hm.</reasoning>No.", "Hm.", "No."],
    ["<think>\n\n</think>\n\nNo.", undefined, "No."],
    ["<think>A</think>One.\n<think>B</think>\nTwo.<think>C</think>\nThree.", "A\n\nB\n\nC", "One.\nTwo.\nThree."],
    ["<think>It ends at `</think>`, in ```</think>No.", "It ends at `</think>`, in ```", "No."],
    ["<think>A <thinking>B</thinking> C</think>No.", "A <thinking>B</thinking> C", "No."],
    [`<think>I could send\n${CALL}\n</think>\nNo.`, `I could send\n${CALL}`, "No."],
    [`<think>I could send\n${CALL}`, `I could send\n${CALL}`, ""],
    ["<think>Hm.</thi", "Hm.</thi", ""],
  ])("%j has reasoning", async (content, reasoning, text) => {
    expect(await read(content)).toEqual({ reasoning, text, streamed: text, calls: 0 });
  });

  test.each([
    ["Hm.\nDONE\n</think>\n\nNo.", "Hm.\nDONE"],
    ["DONE</think>No.", "DONE"],
    ["DONE\n </think>\nNo.", "DONE"],
    ["<think>Hm.</think>\nDONE\n</think>\nNo.", "Hm.\n\nDONE"],
    ["Try:\n```\nx\n```</think>No.", "Try:\n```\nx\n```"],
    ["<think> well\nDONE\n</think>\nNo.", "<think> well\nDONE"],
    [`I could send\n${CALL}\n</think>\nNo.`, `I could send\n${CALL}`],
  ])("%j closes a block that the template opened", async (content, reasoning) => {
    expect(await read(content)).toMatchObject({ reasoning, text: "No.", calls: 0 });
  });

  test.each([
    "Qwen writes `<think>` first, and `</think>` last.",
    "Qwen writes <think> first, and ends with </think>",
    "It looks like <think>Hm.</think>\nSee?",
    "<think> and </think> are tags.",
    "Like so:\n```\n<think>\nHm.\n</think>\n```\nSee?",
    "Like so:\n````md\n```\n</think>\n```\n````",
    "Like so:\n\n    <think>\n    Hm.\n    </think>\n",
    "Split at '</think>' (</think>).",
    '{"sample": "Well. <think>Hm.</think>No.", "end": "a</think>B"}',
    "<review>\n<reasoning>Fine.</reasoning>\n</review>",
    "  a < b, [1] and <thin",
  ])("%j only quotes a tag", async (text) => {
    expect(await read(text)).toEqual({ text, streamed: text, reasoning: undefined, calls: 0 });
  });

  test.runIf(recoversCalls)(
    "a call that is printed after the reasoning is read, whatever tags its arguments hold",
    async () => {
      const markup = "<function=weather>\n<parameter=city>\n<think>\nOslo\n</think>\n</parameter>\n</function>";
      expect(await read(`<think>Hm.</think>\n${markup}`)).toMatchObject({ reasoning: "Hm.", text: "", calls: 1 });
    },
  );

  test("a real call after a block that was never closed is kept", async () => {
    const toolCalls = [{ name: "weather", arguments: { city: "Oslo" } }];
    expect(await read("<think>Hm.", { toolCalls })).toMatchObject({ reasoning: "Hm.", text: "", calls: 1 });
  });

  test("the reasoning goes back between its tags, to that model alone", async () => {
    const { response } = await send(provider, { model }, { reply: "Hm.</think>No." });
    const messages = [...hello, JSON.parse(JSON.stringify(response.message)), Message.user("Why?")];
    const sentTo = async (model) => {
      const { body, url } = await send(provider, { messages, model });
      const replies = wireFormatOf(provider)
        .readRequest(body, url)
        .messages.filter(({ role }) => role === "assistant");
      return replies.flatMap(({ content }) => content.map(({ text }) => text)).join("\n\n");
    };
    expect(await sentTo(model)).toBe("<think>\nHm.\n</think>\n\nNo.");
    expect(await sentTo("another")).toBe("No.");
  });
});

test("a vendor's own model may think between tags too, and that is no answer", async () => {
  const { response } = await send("anthropic", {}, { reply: "<think>I could say outcome=success" });
  expect(response).toMatchObject({ text: "", reasoning: "I could say outcome=success" });
});

test("the last value of streamObject is the answer, and not a draft in the reasoning", async () => {
  const { content, closing } = await framesOf("ollama", { text: ['{"ok":true}\n', '</think>\n{"ok":false}'] });
  const { client } = clientAnswering("ollama", [...content, ...closing].join(""));
  const values = await collect(streamObject({ client, model, prompt: "Well?", schema: { type: "object" } }));
  expect(values.at(-1)).toEqual({ ok: false });
});

test("a whole reply is read like a streamed one", async () => {
  const body = JSON.stringify({ choices: [{ message: { content: "<think>Hm.</think>No." }, finish_reason: "stop" }] });
  expect(await clientAnswering("groq", body).complete()).toMatchObject({ reasoning: "Hm.", text: "No." });
});

test("a call that the server took from the middle of the reasoning is no call", async () => {
  const call = { index: 0, id: "a", function: { name: "weather", arguments: "{}" } };
  const deltas = [{ content: "<think>I could" }, { tool_calls: [call] }, { content: "but no.</think>No." }];
  const body = sse(...deltas.map((delta) => ({ choices: [{ delta }] })), {
    choices: [{ finish_reason: "tool_calls" }],
  });
  const response = await clientAnswering("vllm", body).complete({ tools: [weather] });
  expect(response).toMatchObject({ text: "No.", toolCalls: [], finishReason: { reason: "stop" } });
});
