import { describeToolCall, type SessionEvent } from "@attractor/agent";
import type { RunEvent } from "@attractor/pipeline";
import type { NestedStage } from "../views/stage-text.js";
import { checkedText, TIER_NAMES } from "../views/stage-text.js";
import { oneLine } from "./labels.js";
import type { WatchedService } from "./watched-service.js";

const LINES_KEPT = 5;

/** The last things that each unfinished stage of a run has done, as harmless lines. */
export class Activity {
  readonly #lines = new Map<string, string[]>();
  readonly #stop = new AbortController();
  #lastId = 0;
  #isFollowing = false;

  constructor(
    private readonly service: WatchedService,
    private readonly runId: string,
  ) {}

  /** Takes in the run's events until it stops. Call it again when the run has been resumed. */
  async follow(): Promise<void> {
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    try {
      for await (const batch of this.service.events(this.runId, { after: this.#lastId, signal: this.#stop.signal })) {
        for (const { id, event } of batch) {
          this.#lastId = id ?? this.#lastId;
          this.#add(event);
        }
      }
    } finally {
      this.#isFollowing = false;
    }
  }

  of({ runId, serial }: NestedStage): readonly string[] {
    const known = this.#lines.get(`${runId} ${serial}`);
    if (known) return known;
    const { command } = this.service.runs.stage(runId, serial);
    const lines = command ? [oneLine(`$ ${command}`)] : [];
    this.#lines.set(`${runId} ${serial}`, lines);
    return lines;
  }

  close(): void {
    this.#stop.abort();
  }

  #add(event: RunEvent): void {
    if (event.type === "child") this.#add(event.event);
    if (!("serial" in event)) return;
    const key = `${event.runId} ${event.serial}`;
    const text = oneLine(textOf(event) ?? "");
    if (event.type === "stage_completed" || event.type === "stage_failed") this.#lines.delete(key);
    else if (text) this.#lines.set(key, [...(this.#lines.get(key) ?? []), text].slice(-LINES_KEPT));
  }
}

function textOf(event: RunEvent): string | undefined {
  switch (event.type) {
    case "agent":
      return agentText(event.event);
    case "verification_started":
      return `verifying: ${TIER_NAMES[event.tier]}`;
    case "verification_checked":
      return checkedText(event);
    case "steered":
      return `was told: ${event.text}`;
    default:
      return undefined;
  }
}

function agentText(event: SessionEvent): string | undefined {
  switch (event.type) {
    case "user_input":
      return `> ${event.text}`;
    case "assistant_text_end":
      return event.text;
    case "tool_call_start":
      return `• ${describeToolCall(event.name, event.arguments)}`;
    case "tool_call_end":
      return event.isError ? `✗ ${event.output}` : undefined;
    case "retrying":
      return `↻ ${event.reason}`;
    default:
      return undefined;
  }
}
