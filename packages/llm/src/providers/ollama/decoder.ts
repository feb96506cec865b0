import { type JsonObject, withoutUndefined } from "../../model/json.js";
import { createUsage } from "../../model/usage.js";
import type { Decoder } from "../../reply/read-reply.js";
import type { ReplyBuilder } from "../../reply/reply-builder.js";

type WireCall = { id?: string; function: { name: string; arguments?: JsonObject | string } };

type Line = {
  model?: string;
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: WireCall[];
  };
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
};

/** Reads the lines of `/api/chat`. */
export class OllamaDecoder implements Decoder {
  readonly #reply: ReplyBuilder;

  constructor(reply: ReplyBuilder) {
    this.#reply = reply;
  }

  event(line: Line): void {
    const reply = this.#reply;
    if (!line.message && !line.done) {
      reply.addProviderEvent(line);
      return;
    }
    reply.start(undefined, line.model);
    const { content, thinking, tool_calls: calls } = line.message ?? {};
    if (thinking) reply.currentReasoning().append(thinking);
    reply.text.write(content);
    if (calls) for (const call of calls) this.#addCall(call);
    if (line.done) this.#stop(line);
  }

  #addCall({ id, function: { name, arguments: input } }: WireCall): void {
    this.#reply.text.closeBlock();
    const segment = this.#reply.openCall(id, name);
    segment.append(typeof input === "string" ? input : JSON.stringify(input ?? {}));
    segment.close();
  }

  #stop(line: Line): void {
    const reply = this.#reply;
    const { done_reason: reason = "stop", prompt_eval_count, eval_count } = line;
    reply.count(withoutUndefined({ prompt_eval_count, eval_count }), (raw) =>
      createUsage({ inputTokens: prompt_eval_count, outputTokens: eval_count, raw }),
    );
    reply.finishReason = { reason: reason === "stop" || reason === "length" ? reason : "other", raw: reason };
    reply.raw = line;
    reply.isComplete = true;
  }
}
