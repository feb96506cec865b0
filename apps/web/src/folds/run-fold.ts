import type { RunEvent } from "@attractor/pipeline";
import { type Attempt, type Branch, type Decision, type EventOf, isActive } from "./attempt.js";
import { speakerOf, Transcript, withOutput } from "./transcript.js";

/** What a run has done at one node. */
export interface NodeRecord {
  readonly attempts: Attempt[];
  visits: number;
}

/** All that the page shows of a run's events. It changes in place, so an event costs the same however long the run is. */
export class RunFold {
  /** By serial, in the order that they began. */
  readonly attempts = new Map<number, Attempt>();
  readonly nodes = new Map<string, NodeRecord>();
  readonly main: Branch = { name: "main", attempts: [] };
  readonly decisions: Decision[] = [];
  /** The ids that the edges taken have in the drawing. */
  readonly takenEdges = new Set<string>();
  readonly warnings: string[] = [];
  readonly children = new Map<string, RunFold>();
  readonly #branches = new Map([["main", this.main]]);
  readonly #active = new Set<Attempt>();
  #elapsed = 0;
  #lastAt: number | undefined;
  #isLive = false;

  /** The run's own clock, which leaves out the time for which no process was running it. */
  elapsed(now = 0): number {
    return this.#elapsed + (this.#isLive ? Math.max(0, now - (this.#lastAt ?? now)) : 0);
  }

  get active(): Attempt[] {
    return [...this.#active];
  }

  /** The fold of a child run, however deep it is. */
  descendant(runId: string): RunFold | undefined {
    const [id, child] = [...this.children].find(([id]) => id === runId || runId.startsWith(`${id}.`)) ?? [];
    return id === runId ? child : child?.descendant(runId);
  }

  /** No process runs it any more. One that is killed leaves no event to say so. */
  interrupt(): void {
    this.#isLive = false;
    for (const attempt of this.#active) this.#settle(attempt, "interrupted", undefined);
    for (const child of this.children.values()) child.interrupt();
  }

  /** The connection broke, and what is only streamed will have a hole in it. */
  loseDeltas(): void {
    for (const attempt of this.#active) {
      attempt.transcript.dropPartialReplies();
      attempt.output = "";
    }
    for (const child of this.children.values()) child.loseDeltas();
  }

  add(event: RunEvent): void {
    if (event.type === "run_resumed" || event.type === "run_queued") this.interrupt();
    this.#elapsed = this.elapsed(event.timestamp);
    this.#lastAt = Math.max(event.timestamp, this.#lastAt ?? 0);
    switch (event.type) {
      case "run_started":
      case "run_resumed":
        this.#isLive = true;
        break;
      case "run_ended":
        this.interrupt();
        break;
      case "stage_started":
        this.#start(event);
        break;
      case "edge_taken":
        this.#takeEdge(event);
        break;
      case "branch_started":
        this.#startBranch(event);
        break;
      case "interview_started":
      case "interview_completed":
      case "interview_timeout":
        this.#addInterview(event);
        break;
      case "warning":
        this.warnings.push(event.node ? `${event.node}: ${event.message}` : event.message);
        break;
      default: {
        const attempt = "serial" in event && this.attempts.get(event.serial);
        if (attempt) this.#addToAttempt(attempt, event);
      }
    }
  }

  #start({ serial, node, cursor, visit, attempt: number }: EventOf<"stage_started">): void {
    let attempt = this.attempts.get(serial);
    if (!attempt) {
      attempt = {
        ...{ serial, node, cursor, visit, attempt: number, from: this.#elapsed, costUsd: 0, output: "" },
        ...{ status: "running", transcript: new Transcript(), decisions: [], branches: [], checks: [] },
      };
      const record = this.nodes.get(node) ?? { attempts: [], visits: 0 };
      record.attempts.push(attempt);
      if (number === 1) record.visits += 1;
      this.nodes.set(node, record);
      this.attempts.set(serial, attempt);
      this.#branches.get(cursor)?.attempts.push(attempt);
    }
    const isAsking = attempt.question !== undefined && attempt.question.answer === undefined;
    Object.assign(attempt, { status: isAsking ? "waiting" : "running", to: undefined, detail: undefined });
    this.#active.add(attempt);
  }

  #addToAttempt(attempt: Attempt, event: RunEvent): void {
    switch (event.type) {
      case "stage_completed":
      case "stage_failed":
        attempt.costUsd = event.costUsd;
        attempt.verification = event.verification;
        this.#settle(attempt, event.status, event.type === "stage_failed" ? event.reason : event.notes);
        break;
      case "stage_paused":
        this.#settle(attempt, "paused", event.pause.reason);
        break;
      case "stage_cancelled":
        this.#settle(attempt, "cancelled", undefined);
        break;
      case "verification_started":
      case "verification_checked":
      case "verification_retrying":
        if (attempt.checks.at(-1)?.type === "verification_started") attempt.checks.pop();
        attempt.checks.push(event);
        break;
      case "gate_auto_approved":
        attempt.autoApproval = event;
        break;
      case "command_output":
        attempt.output = withOutput(attempt.output, event.text);
        break;
      case "agent":
        attempt.transcript.add(event.event);
        if (event.event.type === "spend" && !speakerOf(event.event)) attempt.model = event.event.model;
        attempt.costUsd += costOf(event);
        break;
      case "child": {
        attempt.childId = event.event.runId;
        const child = this.children.get(attempt.childId) ?? new RunFold();
        this.children.set(attempt.childId, child);
        child.add(event.event);
        attempt.costUsd += costOf(event);
        break;
      }
    }
  }

  #settle(attempt: Attempt, status: Attempt["status"], detail: string | undefined): void {
    Object.assign(attempt, { status, detail, to: this.#elapsed });
    attempt.transcript.dropPartialReplies();
    this.#active.delete(attempt);
  }

  #takeEdge({ cursor, from, to, edge, explanation }: EventOf<"edge_taken">): void {
    this.takenEdges.add(edge === undefined ? `retry:${from}` : `edge:${edge}`);
    this.#decide(cursor, { from, to, explanation });
  }

  #startBranch({ cursor, parent, id, edge }: EventOf<"branch_started">): void {
    const branch: Branch = { name: id, attempts: [] };
    const fork = this.#branches.get(parent)?.attempts.at(-1);
    this.#branches.set(cursor, branch);
    this.takenEdges.add(`edge:${edge}`);
    fork?.branches.push(branch);
    if (fork) this.#decide(parent, { from: fork.node, to: id, explanation: "it begins a parallel branch" });
  }

  #decide(cursor: string, move: Omit<Decision, "serial">): void {
    const attempt = this.#branches.get(cursor)?.attempts.at(-1);
    if (!attempt) return;
    const decision = { ...move, serial: attempt.serial };
    attempt.decisions.push(decision);
    this.decisions.push(decision);
  }

  #addInterview(event: EventOf<"interview_started" | "interview_completed" | "interview_timeout">): void {
    if (event.type === "interview_started") {
      const { id, serial, text } = event.question;
      const attempt = this.attempts.get(serial);
      if (attempt) Object.assign(attempt, { status: "waiting", question: { id, text } });
      return;
    }
    const attempt = this.nodes.get(event.node)?.attempts.findLast(({ question }) => question?.id === event.questionId);
    if (!attempt?.question) return;
    attempt.question = { ...attempt.question, answer: event.type === "interview_completed" ? event.answer : "" };
    if (isActive(attempt.status)) attempt.status = "running";
  }
}

function costOf(event: RunEvent): number {
  if (event.type === "child") return costOf(event.event);
  return event.type === "agent" && event.event.type === "spend" ? event.event.spend.costUsd : 0;
}
