import { expect, test } from "vitest";
import { clientAnswering, collect, framesOf, send, untilFailure, weather } from "../../test/wire.js";

const JSON_CALL = '{"name": "weather", "arguments": {"city": "Os}lo"}}';
const oslo = { name: "weather", arguments: { city: "Os}lo" } };

/** Streams `text` whole and character by character, which must come to the same. */
async function read(text, { provider = "ollama", reply = {}, ...request } = {}) {
  const outcomes = [];
  for (const pieces of [[text], [...text]]) {
    const { content, closing } = await framesOf(provider, { text: pieces, ...reply });
    const events = await collect(
      clientAnswering(provider, [...content, ...closing].join("")).stream({ tools: [weather], ...request }),
    );
    const { response } = events.at(-1);
    expect(events.map((event) => (event.type === "text_delta" ? event.delta : "")).join("")).toBe(response.text);
    outcomes.push({
      text: response.text,
      calls: response.toolCalls.map((call) => ({ name: call.name, arguments: call.arguments })),
    });
  }
  expect(outcomes[1]).toEqual(outcomes[0]);
  return outcomes[0];
}

test.each([
  ["bare JSON", JSON_CALL, "", 1],
  ["spread-out JSON", JSON.stringify(oslo, null, 2), "", 1],
  ["fenced JSON after a sentence", `I will look.\n\`\`\`json\n${JSON_CALL}\n\`\`\`\n`, "I will look.\n", 1],
  ["a list", `[${JSON_CALL}, ${JSON_CALL}]`, "", 2],
  ["tags", `Looking. <tool_call>\n${JSON_CALL}\n</tool_call>\n<tool_call>${JSON_CALL}</tool_call>`, "Looking. ", 2],
  ["tags with words after", `<tool_call>${JSON_CALL}</tool_call> One moment.`, "One moment.", 1],
  ["Mistral's mark", `[TOOL_CALLS][${JSON_CALL}]`, "", 1],
  ["Llama's mark", '<|python_tag|>{"name": "weather", "parameters": {"city": "Os}lo"}}', "", 1],
  ["markup around JSON", '<function=weather>{"city": "Os}lo"}</function>', "", 1],
  [
    "markup with a stray closing tag",
    "<function=weather>\n<parameter=city>\nOs}lo\n</parameter>\n</function>\n</tool_call>",
    "",
    1,
  ],
])("a call is recovered from %s", async (_form, printed, text, count) => {
  expect(await read(printed)).toEqual({ text, calls: Array(count).fill(oslo) });
});

test("markup values take the types of the tool's schema", async () => {
  const { calls } = await read(
    "<function=weather><parameter=city>42</parameter><parameter=days>3</parameter></function>",
  );
  expect(calls[0].arguments).toEqual({ city: "42", days: 3 });
});

test.each([
  ["an example that prose follows", `Like so:\n\`\`\`json\n${JSON_CALL}\n\`\`\`\nShall I?`, {}],
  ["JSON within a sentence", `You could send ${JSON_CALL}`, {}],
  ["a tag in inline code", `Write \`<tool_call>${JSON_CALL}</tool_call>\` to call it.`, {}],
  ["a call of a tool that was not offered", JSON_CALL.replace("weather", "shell"), {}],
  ["a whole call before a broken one", `<tool_call>${JSON_CALL}</tool_call><tool_call>{"name": "wea`, {}],
  ["data that has a name", '{"name": "weather", "version": "1.0"}', {}],
  ["a reply that was cut off", JSON_CALL, { reply: { finishReason: "length" } }],
  ["a reply without tools", JSON_CALL, { tools: [] }],
  ["a reply that may not use tools", JSON_CALL, { toolChoice: { mode: "none" } }],
  ["a hosted model's reply", JSON_CALL, { provider: "groq" }],
  ["ordinary code", "Use a < b, [1] and:\n```js\n{ a: 1 }\n```", {}],
])("%s stays text", async (_what, text, options) => {
  expect(await read(text, options)).toEqual({ text, calls: [] });
});

test.each(["vllm", "llamacpp", "lmstudio", "openai-compatible"])(
  "%s recovers calls too, and says so",
  async (provider) => {
    const { response, warnings } = await send(provider, { tools: [weather] }, { reply: JSON_CALL });
    expect([response.finishReason.reason, warnings]).toEqual(["tool_calls", ["recovered_tool_call"]]);
  },
);

test("nothing is recovered beside a real call", async () => {
  const { calls } = await read(JSON_CALL, { reply: { toolCalls: [{ name: "weather", arguments: { city: "Rome" } }] } });
  expect(calls).toEqual([{ name: "weather", arguments: { city: "Rome" } }]);
});

test("ordinary text is not held back, and a broken stream recovers nothing", async () => {
  const { content } = await framesOf("ollama", { text: ["One", " two.\n", JSON_CALL] });
  const { events, types } = await untilFailure(
    clientAnswering("ollama", content.join("")).stream({ tools: [weather] }),
  );
  expect(events.flatMap((event) => event.delta ?? []).slice(0, 2)).toEqual(["One", " two.\n"]);
  expect(types).not.toContain("tool_call_start");
});
