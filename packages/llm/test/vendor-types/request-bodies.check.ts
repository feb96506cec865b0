// Builds request bodies of every shape, writes them out as TypeScript, and has tsc hold them to the vendors' own types.
// A literal is checked for unknown fields too, so a misspelt one fails.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Message } from "../../src/index.js";
import { callOf, hello, PNG, resultOf, send, weather } from "../wire.js";

const HEADER = `
import type Anthropic from "@anthropic-ai/sdk";
import type * as Google from "@google/genai";
import type * as Ollama from "ollama";
import type OpenAI from "openai";

/** JSON has the strings behind an enum. */
type Wire<T> = T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;

/** The SDK describes API version 2026-10-21, which dropped the sampling settings of the version that we send. */
type anthropic = Anthropic.Beta.Messages.MessageCreateParamsStreaming & { temperature?: number };
type openai = OpenAI.Responses.ResponseCreateParamsStreaming;
type chat = OpenAI.Chat.ChatCompletionCreateParamsStreaming;
type gemini = Wire<{
  contents: Google.Content[];
  systemInstruction?: Google.Content;
  tools?: Google.Tool[];
  toolConfig?: Google.ToolConfig;
  generationConfig?: Google.GenerationConfig;
}>;
/** The server has these fields, and its npm types lack them. */
type ollama = Omit<Ollama.ChatRequest, "messages"> & {
  truncate: boolean;
  shift: boolean;
  messages: (Omit<Ollama.Message, "tool_calls"> & { tool_call_id?: string; tool_calls?: (Ollama.ToolCall & { id: string })[] })[];
};
`;

const TARGETS = [
  [
    "anthropic",
    "anthropic",
    ["claude-haiku-4-5", "claude-opus-4-5", "claude-opus-4-6", "claude-opus-5", "claude-opus-5-5"],
  ],
  ["openai", "openai", ["gpt-4.1", "gpt-5.2", "gpt-6.3-astra"]],
  ["gemini", "gemini", ["gemini-2.5-pro", "gemini-3.8-flash", "gemini-4-neon"]],
  ["openai-compatible", "chat", ["gpt-4.1", "gpt-5.2"]],
  ["ollama", "ollama", ["qwen3:8b", "gpt-oss:20b"]],
];

const media = [
  { kind: "image", image: { data: PNG, detail: "low" } },
  { kind: "image", image: { url: "https://files.invalid/a.png" } },
  { kind: "document", document: { data: "JVBERi0xLjQ=", fileName: "a.pdf" } },
  { kind: "document", document: { url: "https://files.invalid/a.pdf" } },
  { kind: "audio", audio: { data: "UklGRiQAAABXQVZF" } },
];

const requestsAfter = (reply) => [
  { temperature: 0.5, topP: 0.9, maxTokens: 9000, stopSequences: ["END"], metadata: { user_id: "u" }, cacheKey: "k" },
  ...["none", "minimal", "low", "medium", "high", "xhigh", "max"].map((reasoningEffort) => ({ reasoningEffort })),
  ...["auto", "none", "required", "named"].map((mode) => ({
    tools: [weather],
    toolChoice: { mode, toolName: "weather" },
  })),
  { tools: [{ ...weather, strict: true }], providerOptions: { anthropic: { cacheTtl: "1h" } } },
  { responseFormat: { type: "json" } },
  { responseFormat: { type: "json_schema", jsonSchema: weather.parameters, strict: true } },
  { messages: [Message.system("Be kind."), Message.user(["Look", ...media]), Message.assistant("Seen."), ...hello] },
  { messages: [...hello, reply, resultOf("a", "A map", { imageData: PNG }), resultOf("b", "No", { isError: true })] },
  { messages: [...hello, Message.assistant(["Looking.", callOf("foreign|id")]), ...hello] },
];

async function bodiesFor(provider, model) {
  const toolCalls = ["a", "b"].map((id) => ({ id, name: "weather", arguments: { city: id } }));
  // OpenAI's own Chat Completions has no reasoning to send back.
  const reasoning = provider === "openai-compatible" ? undefined : "Hm.";
  const { response } = await send(provider, { model }, { reply: { reasoning, text: "Looking.", toolCalls } });
  const bodies = [];
  for (const request of requestsAfter(response.message)) {
    const isRefused = model === "claude-opus-5-5" && ["required", "named"].includes(request.toolChoice?.mode);
    if (!isRefused) bodies.push((await send(provider, { model, ...request })).body);
  }
  return bodies;
}

test("every request body has the type that the vendor's SDK declares", async () => {
  const lines = [
    HEADER,
    '// @ts-expect-error The check can fail.\n({ model: "m", stream: true, inputs: [] }) satisfies openai;',
  ];
  for (const [provider, type, models] of TARGETS) {
    for (const model of models) {
      for (const body of await bodiesFor(provider, model)) lines.push(`(${JSON.stringify(body)}) satisfies ${type};`);
    }
  }
  const file = join(import.meta.dirname, "bodies.generated.ts");
  writeFileSync(file, lines.join("\n"));
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  const flags = "--noEmit --strict --skipLibCheck --target es2023 --module nodenext --types node".split(" ");
  const { stdout, status } = spawnSync(process.execPath, [tsc, ...flags, file], { encoding: "utf8" });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
  expect(lines.length).toBeGreaterThan(250);
});
