import { Client, stream, streamObject } from "../../../packages/llm/dist/index.js";
import { MODEL, PARAMETERS } from "../workloads.mjs";

function optionsFor(url, transport) {
  const client = Client.fromEnv({ ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: url }, { connection: { transport } });
  return { client, model: MODEL, prompt: "Go" };
}

export async function text(url, transport) {
  let text = "";
  for await (const event of stream(optionsFor(url, transport))) if (event.type === "text_delta") text += event.delta;
  return text;
}

export async function tool(url, transport) {
  const tools = [{ name: "write", description: "Writes", parameters: PARAMETERS }];
  let content;
  for await (const event of stream({ ...optionsFor(url, transport), tools })) {
    if (event.type === "tool_call_end") content = event.toolCall.arguments.content;
  }
  return content;
}

export async function object(url, transport) {
  let last;
  for await (const partial of streamObject({ ...optionsFor(url, transport), schema: { type: "object" } }))
    last = partial;
  return JSON.stringify(last);
}
