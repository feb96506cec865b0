import { withoutSecrets } from "@attractor/pipeline/internal/driver";
import { ApplicationFailure, CancelledFailure, Context } from "@temporalio/activity";
import type { Activities, Heartbeat } from "../protocol.js";
import type { WorkerContext } from "./activity-folder.js";
import { checkRun, endSitting, fenceOff } from "./run-activities.js";
import { type ActivityContext, runStage } from "./run-stage.js";

/** A request to cancel reaches an activity in the answer to a heartbeat, so they come well before they must. */
const BEATS_PER_TIMEOUT = 10;
const MESSAGE_LENGTH = 8000;
/** Another try would repeat the stage's work and end in the same way. */
const LASTING_ERRORS = new Set(["RunError", "InvalidPipelineError", "Unsaved"]);

/** Whatever these return or throw goes into the history, so this is where secrets are taken out. */
export function activitiesOf(worker: WorkerContext): Activities {
  function wrap<Job, Result>(work: (worker: WorkerContext, job: Job, activity: ActivityContext) => Promise<Result>) {
    return async (job: Job): Promise<Result> => {
      const context = Context.current();
      const { attempt, heartbeatTimeoutMs, isLocal } = context.info;
      let latest: Heartbeat = {};
      const beat = (heartbeat: Heartbeat): void => {
        latest = { ...heartbeat, trouble: heartbeat.trouble && worker.redact(heartbeat.trouble) };
      };
      const beats = !isLocal && heartbeatTimeoutMs;
      const timer = beats ? setInterval(() => context.heartbeat(latest), beats / BEATS_PER_TIMEOUT) : undefined;
      try {
        const result = await work(worker, job, { attempt, signal: context.cancellationSignal, beat });
        return result && JSON.parse(worker.redact(JSON.stringify(result)));
      } catch (error) {
        if (context.cancellationDetails?.cancelRequested) throw new CancelledFailure("It was cancelled.");
        const { name, message } = error instanceof Error ? error : new Error(String(error));
        const why = context.cancellationDetails?.workerShutdown ? "Its worker was stopped." : worker.redact(message);
        const nonRetryable = LASTING_ERRORS.has(name);
        throw ApplicationFailure.create({ message: why.slice(0, MESSAGE_LENGTH), type: name, nonRetryable });
      } finally {
        clearInterval(timer);
      }
    };
  }
  return {
    checkRun: wrap(checkRun),
    runStage: wrap(runStage),
    fenceOff: wrap(fenceOff),
    endSitting: wrap(endSitting),
  };
}

/** A shorter value, such as a test database's password, is likely to stand in ordinary text too. */
const SHORTEST_SECRET = 12;

/** Takes secrets out of a text, which may be JSON, JSON within JSON, or bytes read as Latin-1. */
export function redactor(values: readonly string[]): (text: string) => string {
  const long = values.filter((value) => value.length >= SHORTEST_SECRET);
  // A bare number in JSON must stay a number.
  const secrets = long.filter((value) => !/^[\d.]+$/.test(value)).flatMap(spellingsOf);
  return (text) => withoutSecrets(text, secrets);
}

function spellingsOf(secret: string): string[] {
  const escaped = [secret, inJson(secret), inJson(inJson(secret))];
  return [...escaped, ...escaped.map((text) => Buffer.from(text).toString("latin1"))];
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
