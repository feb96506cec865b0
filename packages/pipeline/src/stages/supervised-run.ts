import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { asText, type Context } from "../engine/context.js";
import { failure } from "../engine/outcome.js";
import { MAIN } from "../engine/state.js";
import type { PipelineSource } from "../language/graph/pipeline.js";
import type { RunResult } from "../record/events.js";
import { findRun } from "../record/find-run.js";
import { type History, historyOf } from "../record/history.js";
import { Inbox } from "../record/inbox.js";
import type { RunEnd } from "../record/records.js";
import { runFormat } from "../record/records.js";
import type { RunSettings } from "../record/settings.js";
import { givenBounds } from "../record/settings.js";
import { preflight } from "../runs/preflight.js";
import { prepareRun } from "../runs/prepare-run.js";
import { RunScope } from "../runs/run-scope.js";
import type { ActiveStage } from "./active-stage.js";
import { childSourceOf, withChildrenIn } from "./child-source.js";
import type { StageResult } from "./handler.js";

export type Conduct = (run: RunScope) => Promise<RunResult>;

/** The run that a manager watches: its own child, or one that something else started. */
export interface Supervised {
  readonly id: string;
  readonly inbox: Inbox;
  /** Settles when there is no point in waiting out the interval. */
  readonly finished: Promise<unknown>;
  history(): History;
  context(): Context;
  output(): string | undefined;
  stop(): Promise<void>;
}

export const WATCHED_RUN_KEY = "stack.child.run_id";

/** Opens the attempt's child run, new or as it was left. It shares the parent's claim, budget and inbox. */
export function openChildRun(
  stage: ActiveStage,
  source: PipelineSource,
  particulars: Pick<RunSettings, "variables" | "worktree" | "chosenModels">,
): RunScope {
  const { run, node, order } = stage;
  const id = `${run.id}.child-${order.serial}`;
  const settings: RunSettings = {
    ...run.settings,
    goal: undefined,
    defaultGoal: run.pipeline.goal,
    variables: particulars.variables,
    cwd: realpathSync(resolve(stage.workspace, node.manager.childWorkdir ?? ".")),
    runDir: join(stage.folder, "child"),
    defaultBounds: givenBounds({ maxVisits: run.pipeline.bounds.maxVisits }),
    memory: run.settings.memory ?? (run.pipeline.memory || undefined),
    worktree: particulars.worktree,
    chosenModels: particulars.chosenModels ?? run.settings.chosenModels,
  };
  const { pipeline } = prepareRun(source, settings, run.services);
  stage.delegateTo(id);
  const known = run.store.journal(runFormat, id);
  const records = [
    {
      type: "run_started",
      name: pipeline.name,
      goal: pipeline.goal,
      source: withChildrenIn(settings.cwd, stage.workspace, source),
      settings,
    },
  ] as const;
  const child = new RunScope({
    host: run.services,
    journal: known ?? run.store.create(runFormat, { id, parentId: run.id, records }),
    pipeline,
    settings,
    parent: run,
    listener: (event) => run.emit({ type: "child", node: node.id, serial: order.serial, event }),
  });
  if (known) child.ledger.append({ type: "run_resumed", settings });
  return child;
}

/** Starts the child pipeline that a manager node names, or resumes it. */
export async function startChild(stage: ActiveStage, conduct: Conduct): Promise<Supervised> {
  const { run, node } = stage;
  const source = await childSourceOf(stage);
  const given = Object.entries(node.manager.childVariables).map(([name, text]) => [name, stage.expand(text)]);
  const variables = { ...run.pipeline.variables, ...Object.fromEntries(given) };
  const chosenModels = node.manager.generated ? await checkGenerated(stage, source, variables) : undefined;
  const child = openChildRun(stage, source, { variables, chosenModels });
  const finished = conduct(child);
  return {
    id: child.id,
    inbox: child.inbox,
    finished,
    history: () => child.ledger.history,
    context: () => child.ledger.state.cursors.get(MAIN)?.context ?? new Map(),
    output: () => child.ledger.trails.of(MAIN).recent.findLast(({ output }) => output)?.output,
    async stop() {
      child.halt({ status: "cancelled", reason: `${node.id} stopped it.` });
      await finished;
    },
  };
}

/** A generated child gets the checks that any other had before the run began. It resolves to the models chosen for it. */
async function checkGenerated(
  { run }: ActiveStage,
  source: PipelineSource,
  variables: RunSettings["variables"],
): Promise<RunSettings["chosenModels"]> {
  const settings = { ...run.settings, goal: undefined, defaultGoal: run.pipeline.goal, variables };
  const { pipeline } = prepareRun(source, settings, run.services);
  const services = { ...run.services, confirmUnsandboxed: undefined };
  return (await preflight(services, { source, pipeline, settings, answers: {} })).chosenModels;
}

/** With `stack.child_autostart=false`, watches the run that the context names, and leaves it running. */
export function attach({ run, context }: ActiveStage): Supervised {
  const reference = asText(context.get(WATCHED_RUN_KEY));
  if (reference === "")
    throw new Error(`stack.child_autostart is off, so ${WATCHED_RUN_KEY} must name the run to watch`);
  const journal = findRun(run.store, reference);
  return {
    id: journal.id,
    inbox: new Inbox(run.store, journal.id),
    finished: new Promise(() => undefined),
    history: () => historyOf(journal.read()),
    context: () => new Map(),
    output: () => undefined,
    stop: () => Promise.resolve(),
  };
}

/** What the end of a child run means for the stage that ran it. */
export function resultOfEnd({ status, reason = "", pauses = [] }: RunEnd): StageResult {
  const [pause] = pauses;
  if (pause) return { status: "paused", pause: { ...pause, reason } };
  return status === "success" ? { status } : failure(`its child pipeline ended as ${status}: ${reason}`);
}
