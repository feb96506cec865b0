import { Client, stream, streamObject } from "../../../packages/llm/dist/index.js";
import { PARAMETERS, PROTOCOLS } from "../workloads.mjs";

/** A tool is on offer, as it is to an agent, so the SDK looks for printed calls wherever it would. */
const tools = [{ name: "write", description: "Writes", parameters: PARAMETERS }];

function optionsFor(baseUrl, transport, provider) {
  const client = Client.fromEnv({}, { connection: () => ({ apiKey: "dummy", baseUrl, transport }) });
  return { client, provider, model: PROTOCOLS[provider].model, prompt: "Go" };
}

export async function text(url, transport, protocol) {
  let text = "";
  for await (const event of stream({ ...optionsFor(url, transport, protocol), tools })) {
    if (event.type === "text_delta") text += event.delta;
  }
  return text;
}

export async function tool(url, transport, protocol) {
  let content;
  for await (const event of stream({ ...optionsFor(url, transport, protocol), tools })) {
    if (event.type === "tool_call_end") content = event.toolCall.arguments.content;
  }
  return content;
}

export async function object(url, transport, protocol) {
  let last;
  for await (const partial of streamObject({ ...optionsFor(url, transport, protocol), schema: { type: "object" } }))
    last = partial;
  return JSON.stringify(last);
}
