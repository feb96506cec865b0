import { normalizeContext } from "@earendil-works/pi-ai";
import { stream } from "@earendil-works/pi-ai/api/anthropic-messages";
import { MODEL, PARAMETERS } from "../workloads.mjs";

function start(baseUrl, tools) {
  const cost = { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 };
  const limits = { contextWindow: 200_000, maxTokens: 64_000 };
  const model = {
    id: MODEL,
    api: "anthropic-messages",
    provider: "anthropic",
    baseUrl,
    input: ["text"],
    cost,
    ...limits,
  };
  const context = normalizeContext({ messages: [{ role: "user", content: "Go", timestamp: 0 }], tools });
  return stream(model, context, { apiKey: "dummy" });
}

export async function text(url) {
  let text = "";
  for await (const event of start(url)) if (event.type === "text_delta") text += event.delta;
  return text;
}

export async function tool(url) {
  let content;
  for await (const event of start(url, [{ name: "write", description: "Writes", parameters: PARAMETERS }])) {
    if (event.type === "toolcall_end") content = event.toolCall.arguments.content;
  }
  return content;
}
