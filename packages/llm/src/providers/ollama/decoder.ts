import { type JsonObject, withoutUndefined } from "../../model/json.js";
import { createUsage } from "../../model/usage.js";
import { PrintedCallFilter } from "../../reply/printed-call-filter.js";
import type { Decoder } from "../../reply/read-reply.js";
import type { ReplyBuilder } from "../../reply/reply-builder.js";
import { ThinkTagFilter } from "../../reply/think-tag-filter.js";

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
  readonly #text: ThinkTagFilter;
  readonly #answer: PrintedCallFilter;

  constructor(reply: ReplyBuilder, recoversCalls: boolean) {
    this.#reply = reply;
    this.#answer = new PrintedCallFilter(reply, recoversCalls);
    this.#text = new ThinkTagFilter(reply, this.#answer);
  }

  event(line: Line): void {
    const reply = this.#reply;
    if (!line.message && !line.done) {
      reply.passOn(line);
      return;
    }
    reply.start(undefined, line.model);
    const { content, thinking, tool_calls: calls } = line.message ?? {};
    if (thinking) reply.running("reasoning").append(thinking);
    this.#text.write(content);
    for (const { id, function: called } of calls ?? []) {
      this.#text.flush();
      this.#answer.flush();
      const segment = reply.openCall(id, called.name);
      segment.append(typeof called.arguments === "string" ? called.arguments : JSON.stringify(called.arguments ?? {}));
      segment.close();
    }
    if (line.done) this.#stop(line);
  }

  whole(line: Line): void {
    this.event(line);
  }

  end(): void {
    this.#text.flush();
    this.#answer.end();
  }

  #stop(line: Line): void {
    const reply = this.#reply;
    const { done_reason: raw = "stop", prompt_eval_count, eval_count } = line;
    const counts = withoutUndefined({ prompt_eval_count, eval_count });
    reply.usage = createUsage({ inputTokens: prompt_eval_count, outputTokens: eval_count, raw: counts });
    reply.finishReason = { reason: raw === "stop" || raw === "length" ? raw : "other", raw };
    reply.raw = line;
    reply.isComplete = true;
  }
}
