// What a recording says, read in the plainest way and without any of the library's code.

const join = (pieces) => pieces.filter((piece) => typeof piece === "string").join("");
const call = (name, input) => ({
  name,
  arguments: typeof input === "string" ? JSON.parse(input || "{}") : (input ?? {}),
});

function anthropic(events) {
  const blocks =
    events[0].content ??
    events.flatMap((event) => (event.content_block ? [{ ...event.content_block, index: event.index }] : []));
  const deltas = (field, index) =>
    join(events.filter((event) => index === undefined || event.index === index).map((event) => event.delta?.[field]));
  const usage = Object.assign({}, ...events.map((event) => event.usage ?? event.message?.usage));
  return {
    text: join(blocks.map((block) => block.text)) + deltas("text"),
    reasoning: join(blocks.map((block) => block.thinking)) + deltas("thinking"),
    calls: blocks
      .filter(({ type }) => type === "tool_use")
      .map(({ name, input, index }) => call(name, deltas("partial_json", index) || input)),
    input: usage.input_tokens + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0),
    output: usage.output_tokens,
    cached: usage.cache_read_input_tokens,
  };
}

function responses(events) {
  const { output, usage } = events.at(-1).response ?? events.at(-1);
  const items = (kind) => output.filter(({ type }) => type === kind);
  return {
    text: join(items("message").flatMap(({ content }) => content.map(({ text }) => text))),
    reasoning: join(
      items("reasoning").flatMap(({ summary, content }) => [...summary, ...(content ?? [])].map(({ text }) => text)),
    ),
    calls: items("function_call").map((item) => call(item.name, item.arguments)),
    input: usage.input_tokens,
    output: usage.output_tokens,
    cached: usage.input_tokens_details?.cached_tokens,
  };
}

function gemini(events) {
  const parts = events.flatMap((event) => event.candidates?.[0].content?.parts ?? []);
  const usage = events.findLast((event) => event.usageMetadata)?.usageMetadata ?? {};
  const input = (usage.promptTokenCount ?? 0) + (usage.toolUsePromptTokenCount ?? 0);
  return {
    text: join(parts.map((part) => !part.thought && part.text)),
    reasoning: join(parts.map((part) => part.thought && part.text)),
    calls: parts.flatMap(({ functionCall }) => (functionCall ? [call(functionCall.name, functionCall.args)] : [])),
    input,
    output: (usage.totalTokenCount ?? 0) - input,
    cached: usage.cachedContentTokenCount,
  };
}

function chat(events) {
  const deltas = events.flatMap(({ choices: [choice] }) => choice?.delta ?? choice?.message ?? []);
  const pieces = deltas.flatMap(({ content }) => (Array.isArray(content) ? content : []));
  const calls = [];
  for (const { function: part } of deltas.flatMap((delta) => delta.tool_calls ?? [])) {
    if (part.name) calls.push({ name: part.name, text: "" });
    calls.at(-1).text += part.arguments ?? "";
  }
  const usage = events.findLast((event) => event.usage)?.usage ?? { prompt_tokens: 0, total_tokens: 0 };
  return {
    text: join(deltas.map((delta) => delta.refusal || delta.content)) + join(pieces.map(({ text }) => text)),
    reasoning:
      join(deltas.map((delta) => delta.reasoning_content ?? delta.reasoning)) +
      join(pieces.map(({ thinking }) => thinking?.[0].text)),
    calls: calls.map(({ name, text }) => call(name, text)),
    input: usage.prompt_tokens,
    output: usage.total_tokens - usage.prompt_tokens,
    cached: usage.prompt_tokens_details?.cached_tokens,
  };
}

export const READERS = { anthropic, "openai-responses": responses, gemini, "openai-chat": chat };
