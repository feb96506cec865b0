import { type JsonObject, withoutUndefined } from "../../model/json.js";
import { createUsage } from "../../model/usage.js";
import type { Decoder } from "../../reply/read-reply.js";
import type { ReplyBuilder } from "../../reply/reply-builder.js";

type Line = {
  model?: string;
  message?: {
    content?: string;
    thinking?: string;
    tool_calls?: { id?: string; function: { name: string; arguments?: JsonObject | string } }[];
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
    for (const { id, function: called } of calls ?? []) {
      reply.text.closeBlock();
      const segment = reply.openCall(id, called.name);
      segment.append(typeof called.arguments === "string" ? called.arguments : JSON.stringify(called.arguments ?? {}));
      segment.close();
    }
    if (line.done) this.#stop(line);
  }

  whole(line: Line): void {
    this.event(line);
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
