import { createAnthropic } from "@ai-sdk/anthropic";
import { jsonSchema, streamText } from "ai";
import { MODEL, PARAMETERS } from "../workloads.mjs";

function start(url, tools) {
  const model = createAnthropic({ apiKey: "dummy", baseURL: `${url}/v1` })(MODEL);
  return streamText({ model, prompt: "Go", tools });
}

export async function text(url) {
  let text = "";
  for await (const delta of start(url).textStream) text += delta;
  return text;
}

export async function tool(url) {
  const [call] = await start(url, { write: { inputSchema: jsonSchema(PARAMETERS) } }).toolCalls;
  return call.input.content;
}
