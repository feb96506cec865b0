import Anthropic from "@anthropic-ai/sdk";
import { MODEL, PARAMETERS } from "../workloads.mjs";

function start(baseURL, tools) {
  const messages = [{ role: "user", content: "Go" }];
  return new Anthropic({ apiKey: "dummy", baseURL }).messages.stream({
    model: MODEL,
    max_tokens: 1000,
    messages,
    tools,
  });
}

export async function text(url) {
  let text = "";
  for await (const event of start(url)) if (event.delta?.type === "text_delta") text += event.delta.text;
  return text;
}

export async function tool(url) {
  const { content } = await start(url, [{ name: "write", input_schema: PARAMETERS }]).finalMessage();
  return content[0].input.content;
}
