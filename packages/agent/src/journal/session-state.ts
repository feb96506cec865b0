import { Message } from "@attractor/llm";
import { addSpend, noSpend, type Spend } from "../budget/budget.js";
import { ChangeHistory } from "./change-history.js";
import { Conversation } from "./conversation.js";
import type {
  CallEndedRecord,
  ConfiguredRecord,
  NoticeKind,
  Picture,
  QueueName,
  ReplyRecord,
  SessionRecord,
  SpawnedRecord,
  SubagentStatus,
} from "./records.js";
import { beginRound, endsInCutOffCall, messagesOf, type ToolRound, unansweredCalls } from "./tool-round.js";
import type { TurnEnd } from "./turn-result.js";

/** The work on one input and its follow-ups, until the model has no more to do. */
export interface Turn {
  /** What the model is working on: the input, or the latest follow-up. */
  request: string;
  text: string;
  spend: Spend;
  /** Replies with calls since `request`. */
  rounds: number;
  /** The latest replies in a row that ended in a call which was cut off. */
  cutOffs: number;
  end: TurnEnd | undefined;
  readonly notices: Set<NoticeKind>;
}

/** The fold of a session's journal. The loop decides from this alone, so a restart is like any other step. */
export class SessionState {
  readonly conversation = new Conversation();
  readonly turnsByKey = new Map<string, Turn>();
  readonly queues: Record<QueueName, string[]> = { steering: [], follow_up: [] };
  readonly fileVersions = new Map<string, string>();
  readonly savedRules: string[] = [];
  readonly subagents = new Map<string, SpawnedRecord & { status: SubagentStatus }>();
  readonly changes = new ChangeHistory();
  configuration: ConfiguredRecord | undefined;
  turn: Turn | undefined;
  /** The last reply, until something more is said to the model. */
  round: ToolRound | undefined;
  replies = 0;
  /** With that of subagents. */
  spend = noSpend;

  apply(record: SessionRecord): void {
    this.changes.apply(record);
    switch (record.type) {
      case "configured":
        this.configuration = record;
        break;
      case "prompt":
        this.conversation.setPrompt(record);
        break;
      case "input":
        this.turn = {
          request: record.text,
          text: "",
          spend: noSpend,
          rounds: 0,
          cutOffs: 0,
          end: undefined,
          notices: new Set(),
        };
        if (record.key !== undefined) this.turnsByKey.set(record.key, this.turn);
        this.#say(record.text, record.images);
        break;
      case "queued":
        this.queues[record.queue].push(record.text);
        break;
      case "withdrawn":
        this.queues[record.queue] = [];
        break;
      case "delivered":
        this.queues[record.queue].shift();
        if (this.turn && record.queue === "follow_up") Object.assign(this.turn, { request: record.text, rounds: 0 });
        this.#say(record.text);
        break;
      case "notice":
        this.turn?.notices.add(record.kind);
        this.#say(record.text);
        break;
      case "reply":
        this.#reply(record);
        break;
      case "spent":
      case "subagent_spent":
        this.#spend(record.spend);
        break;
      case "call_started": {
        const call = this.round?.calls[record.call];
        if (call) call.started = true;
        break;
      }
      case "call_ended":
        this.#endCall(record);
        break;
      case "rules_saved":
        this.savedRules.push(...record.rules);
        break;
      case "compacted":
        this.conversation.summarize(record.exchanges, record.text);
        break;
      case "subagent_spawned":
        this.subagents.set(record.agent, { ...record, status: "working" });
        break;
      case "subagent_status": {
        const subagent = this.subagents.get(record.agent);
        if (subagent) subagent.status = record.status;
        break;
      }
      case "turn_ended":
        if (this.turn) this.turn.end = record.end;
        break;
      case "forked":
        this.spend = noSpend;
        for (const subagent of this.subagents.values()) subagent.status = "closed";
        break;
      case "turn_stopped":
      case "change_started":
      case "changed":
      case "undone":
      case "undo_passed":
      case "redone":
        break;
      default:
        record satisfies never;
    }
  }

  #say(text: string, images: readonly Picture[] = []): void {
    this.round = undefined;
    const pictures = images.map((image) => ({ kind: "image" as const, image }));
    this.conversation.add("user", [{ role: "user", content: [{ kind: "text", text }, ...pictures] }]);
  }

  #reply(reply: ReplyRecord): void {
    this.replies++;
    this.round = beginRound(reply);
    this.conversation.measure(reply.usage);
    this.#spend(reply.spend);
    this.#closeRound(this.round);
    if (!this.turn) return;
    const text = Message.text(reply.message);
    if (text.trim()) this.turn.text = text;
    if (this.round.calls.length > 0) this.turn.rounds++;
    this.turn.cutOffs = endsInCutOffCall(this.round) ? this.turn.cutOffs + 1 : 0;
  }

  #endCall(result: CallEndedRecord): void {
    const call = this.round?.calls[result.call];
    if (!this.round || !call) return;
    call.result = result;
    for (const [path, version] of Object.entries(result.fileVersions ?? {})) this.fileVersions.set(path, version);
    this.#closeRound(this.round);
  }

  /** A reply joins the conversation only with all its results, so no request or compaction can part them. */
  #closeRound(round: ToolRound): void {
    if (unansweredCalls(round).length === 0) this.conversation.add("reply", messagesOf(round));
  }

  #spend(spend: Spend): void {
    this.spend = addSpend(this.spend, spend);
    if (this.turn && !this.turn.end) this.turn.spend = addSpend(this.turn.spend, spend);
  }
}
