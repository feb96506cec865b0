// Real providers' answers, recorded by other projects. They are not in this repository: see ATTRACTOR_TEST_DATA.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { READERS } from "../../test/read-recording.js";
import { clientAnswering, inPieces, sse, untilFailure, weather } from "../../test/wire.js";

const PROVIDERS = {
  anthropic: "anthropic",
  "openai-responses": "openai",
  gemini: "gemini",
  "openai-chat": "openai-compatible",
};

const ERRORS = {
  "anthropic/error-400-effort": ["InvalidRequestError", false],
  "anthropic/error-404-model": ["NotFoundError", false],
  "anthropic/spliced-message-start": ["StreamError", true],
  "gemini/error-400-api-key": ["AuthenticationError", false],
  "gemini/error-404-model": ["NotFoundError", false],
  "gemini/error-429-retry-info": ["RateLimitError", true],
  "gemini/error-mid-stream": ["ProviderError", true],
  "openai-chat/groq-error-400-tool-use": ["ProviderError", true],
  "openai-chat/groq-error-mid-stream": ["ProviderError", true],
  "openai-chat/openai-error-max-tokens": ["InvalidRequestError", false],
  "openai-chat/openrouter-error-429": ["RateLimitError", true],
  "openai-chat/openrouter-error-mid-stream": ["InvalidRequestError", false],
  "openai-responses/error-400-model": ["NotFoundError", false],
  "openai-responses/error-400-orphan-reasoning": ["InvalidRequestError", false],
  "openai-responses/error-quota": ["QuotaExceededError", false],
  "openai-responses/error-quota-mid-stream": ["QuotaExceededError", false],
  "openai-responses/error-temperature": ["InvalidRequestError", false],
};

function finishOf(name, calls) {
  if (/refusal|blocked|recitation|safety/.test(name)) return "content_filter";
  if (/length|max-tokens/.test(name)) return "length";
  return calls.length > 0 ? "tool_calls" : "stop";
}

/** The bodies in one file, each with the payloads of its events. */
function bodiesIn(folder, file, text) {
  if (file.endsWith(".json")) return [{ body: text, payloads: [text] }];
  if (file.endsWith(".sse")) return [{ body: text, payloads: text.match(/(?<=^data: ?)\{.*/gm) }];
  return text.split(/^(?=\{"type":"response.created")/m).map((response) => {
    const payloads = response.split("\n").filter(Boolean);
    return { body: sse(...payloads, ...(folder === "openai-chat" ? ["[DONE]"] : [])), payloads };
  });
}

const root = process.env.ATTRACTOR_TEST_DATA && join(process.env.ATTRACTOR_TEST_DATA, "recordings");

function recordingsIn(folder) {
  const read = (file) => readFileSync(join(root, folder, file), "utf8");
  const [header, ...rows] = read("SOURCES.tsv")
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  return rows.flatMap((row) => {
    const [file] = row;
    const status = Number(row[header.indexOf("http_status")]) || 400;
    return bodiesIn(folder, file, read(file)).map((found) => ({ folder, file, status, ...found }));
  });
}

describe.skipIf(!root)("recordings", () => {
  test.each(root ? Object.keys(PROVIDERS).flatMap(recordingsIn) : [])(
    "$folder $file",
    async ({ folder, file, status, body, payloads }) => {
      const name = `${folder}/${file.split(".")[0]}`;
      for (const size of file.endsWith(".json") ? [Number.POSITIVE_INFINITY] : [Number.POSITIVE_INFINITY, 1]) {
        const { complete, stream } = clientAnswering(PROVIDERS[folder], inPieces(body, size), { init: { status } });
        if (name in ERRORS) {
          const { error, types } = await untilFailure(stream());
          expect([error.name, error.retryable]).toEqual(ERRORS[name]);
          expect(types).not.toContain("finish");
          continue;
        }
        const expected = READERS[folder](payloads.map((payload) => JSON.parse(payload)));
        const { text, reasoning = "", toolCalls, usage, finishReason } = await complete({ tools: [weather] });
        expect(text).toBe(expected.text);
        expect(reasoning.replaceAll("\n", "")).toBe(expected.reasoning.replaceAll("\n", ""));
        expect(toolCalls.map((call) => ({ name: call.name, arguments: call.arguments }))).toEqual(expected.calls);
        expect([usage.inputTokens, usage.outputTokens, usage.cacheReadTokens]).toEqual([
          expected.input,
          expected.output,
          expected.cached,
        ]);
        expect(finishReason.reason).toBe(finishOf(name, expected.calls));
      }
    },
  );
});
