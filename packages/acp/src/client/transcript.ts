// Writes what an agent says and does into a session's journal, and sends the events that the built-in agent would.
import type { PlanEntry } from "@agentclientprotocol/sdk";
import type { MaskStream } from "@attractor/agent";
import { clip, type Emit, noSpend, type SessionLog } from "@attractor/agent/internal";
import { Message } from "@attractor/llm";
import type { Call } from "./calls.js";

const OUTPUT_KEPT = 30_000;
const NO_USAGE = { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
const CHECKBOXES = { completed: "[x]", in_progress: "[~]", pending: "[ ]" };

export interface CallResult {
  readonly output: string;
  readonly isError: boolean;
  readonly diff?: string;
  readonly outcome?: "finished" | "interrupted" | "not_run";
}

/** A reply: some text, and the call that followed it. */
export interface Step {
  readonly text: string;
  readonly call?: Pick<Call, "name" | "arguments"> & { readonly id: string };
  readonly startedAt: number;
  isBegun: boolean;
  result?: CallResult;
}

export class Transcript {
  readonly #log: SessionLog;
  readonly #emit: Emit;
  readonly #speaker: { readonly model: string; readonly provider: string };
  /** A journal has one reply open at a time, so calls that overlap wait here for their turn. Events do not wait. */
  readonly #unwritten: Step[] = [];
  #steps: number;
  #text = "";
  #streaming: { readonly type: "assistant_text_delta" | "reasoning_delta"; readonly mask: MaskStream } | undefined;

  constructor(log: SessionLog, emit: Emit, speaker: { readonly model: string; readonly provider: string }) {
    this.#log = log;
    this.#emit = emit;
    this.#speaker = speaker;
    this.#steps = log.state.replies;
  }

  addText(text: string): void {
    if (this.#text === "") this.#emit({ type: "assistant_text_start" });
    this.#text += text;
    this.#stream("assistant_text_delta", text);
  }

  addThought(text: string): void {
    this.#stream("reasoning_delta", text);
  }

  startCall({ name, arguments: given }: Pick<Call, "name" | "arguments">): Step {
    const call = { id: `call_${this.#steps}`, name, arguments: this.#log.masker.maskData(given) };
    const step = this.#endReply(call);
    this.#emit({ type: "tool_call_start", callId: call.id, name, arguments: call.arguments });
    return step;
  }

  endCall(step: Step, given: CallResult): void {
    if (!step.call || step.result) return;
    const result = this.#log.masker.maskData(given);
    step.result = result;
    this.#write();
    const { output, isError, diff } = result;
    const { id: callId, name } = step.call;
    this.#emit({ type: "tool_call_end", callId, name, output, isError, diff, durationMs: Date.now() - step.startedAt });
  }

  /** A plan is shown as a call, whose output is its checklist. */
  addPlan(entries: readonly PlanEntry[]): Step {
    const lines = entries.map(({ status, content }) => `${CHECKBOXES[status]} ${content}`);
    const step = this.startCall({ name: "plan", arguments: { task: lines.join(" ") } });
    this.endCall(step, { output: lines.join("\n"), isError: false });
    return step;
  }

  /** Closes what a prompt has left open, and returns its last text. */
  finish(): string {
    const output = "The turn ended before the agent said how this call went.";
    for (const step of [...this.#unwritten]) this.endCall(step, { output, isError: true, outcome: "interrupted" });
    if (this.#text !== "") return this.#endReply().text;
    this.#endStream();
    return "";
  }

  #endReply(call?: Step["call"]): Step {
    this.#endStream();
    const step = { text: this.#log.masker.mask(this.#text), call, startedAt: Date.now(), isBegun: false };
    this.#text = "";
    this.#steps++;
    this.#unwritten.push(step);
    this.#write();
    this.#emit({ type: "assistant_text_end", text: step.text });
    return step;
  }

  #write(): void {
    for (let step = this.#unwritten[0]; step; step = this.#unwritten[0]) {
      if (!step.isBegun) this.#begin(step);
      if (step.call) {
        if (!step.result) return;
        const { output, isError, outcome = "finished" } = step.result;
        this.#log.append({ type: "call_ended", call: 0, outcome, content: clip(output, OUTPUT_KEPT), isError });
      }
      this.#unwritten.shift();
    }
  }

  #begin(step: Step): void {
    const { text, call } = step;
    step.isBegun = true;
    const message = Message.assistant([
      ...(text === "" ? [] : [{ kind: "text", text } as const]),
      ...(call ? [{ kind: "tool_call", toolCall: call } as const] : []),
    ]);
    const finishReason = call ? "tool_calls" : "stop";
    const unmeasured = { responseId: "", usage: NO_USAGE, spend: noSpend };
    this.#log.appendPaid({ type: "reply", ...this.#speaker, ...unmeasured, message, finishReason });
    if (call) this.#log.append({ type: "call_started", call: 0 });
  }

  /** A secret may be split between two chunks. */
  #stream(type: "assistant_text_delta" | "reasoning_delta", text: string): void {
    if (this.#streaming?.type !== type) this.#endStream();
    this.#streaming ??= { type, mask: this.#log.masker.stream() };
    const delta = Buffer.concat(this.#streaming.mask.write(Buffer.from(text))).toString();
    if (delta !== "") this.#emit({ type, delta });
  }

  #endStream(): void {
    const delta = this.#streaming?.mask.end().toString();
    if (this.#streaming && delta) this.#emit({ type: this.#streaming.type, delta });
    this.#streaming = undefined;
  }
}
