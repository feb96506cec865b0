import { exportSession } from "@attractor/agent";
import { clip, fenced, messageOf, tailOf } from "@attractor/agent/internal";
import type { ProjectMemory } from "@attractor/store";
import { after } from "../../runs/sleep.js";
import type { ActiveStage } from "../active-stage.js";
import type { Finished } from "../handler.js";
import type { ModelChoice } from "../model/stage-model.js";
import { isSmallModel } from "../prompts/is-small-model.js";
import { renderPrompt } from "../prompts/prompts.js";
import { askExtractor, extractorModel } from "./ask-extractor.js";
import { memoryOf } from "./project-memory.js";
import { readLessons } from "./read-lessons.js";
import { lineOf, troubleOf } from "./recall.js";
import { secretsIn, secretValues, withoutSecrets } from "./secrets.js";

const LEARNED = "learned";
const TIME_LIMIT_MS = 5 * 60 * 1000;
const RELATED_ENTRIES = 8;
const TASK_LENGTH = 2000;
const SESSION_LENGTH = { usual: 24_000, small: 6000 };

const CHECKED = "The work as it ended passed its checks. Whatever was claimed before a check failed was wrong.";
const UNCHECKED = "Nothing has checked it. Record only what the tools' results show.";

/**
 * Records what a stage that succeeded has learned. Whatever goes wrong in that is only a warning. It resolves to false
 * if the signal cut it short: then a resume finishes it.
 */
export async function learnFrom(stage: ActiveStage, result: Finished, signal: AbortSignal): Promise<boolean> {
  const teaches = stage.node.type === "codergen" && stage.verification?.status !== "accepted";
  const memory = teaches ? memoryOf(stage.run) : undefined;
  const model = memory && extractorModel(stage);
  if (!memory || !model) return true;
  const timeUp = new AbortController();
  const clearTimer = after(TIME_LIMIT_MS, () => timeUp.abort());
  try {
    await extract({ stage, result, memory, model, signal: AbortSignal.any([signal, timeUp.signal]) });
  } catch (error) {
    if (signal.aborted) return false;
    stage.warn(`Nothing from this stage was added to the memory. ${messageOf(error)}`);
  } finally {
    clearTimer();
  }
  return true;
}

interface Extraction {
  readonly stage: ActiveStage;
  readonly result: Finished;
  readonly memory: ProjectMemory;
  readonly model: ModelChoice;
  readonly signal: AbortSignal;
}

async function extract({ stage, result, memory, model, signal }: Extraction): Promise<void> {
  const { run, node, pipeline } = stage;
  const verified = stage.verification?.status === "passed";
  const task = [troubleOf(stage), stage.task].join("\n\n").trim();
  // After an escalation, this is the session whose work passed.
  const sessionId = run.ledger.history.stages.get(stage.order.serial)?.journalId;
  const session = sessionId === undefined ? (result.output ?? "") : exportSession(run.store, sessionId);
  // Secrets are looked for in the whole of each text, since a clipped one may keep a value and lose its name.
  const secrets = [
    ...run.services.secrets,
    ...secretValues(pipeline.variables),
    ...[pipeline.goal, task, session].flatMap(secretsIn),
  ];
  const masked = (text: string): string => withoutSecrets(text, secrets);

  const small = await isSmallModel(run.services.client, model, signal);
  const related = memory.search(`${result.output ?? ""}\n${task}`, RELATED_ENTRIES);
  const values = {
    goal: clip(masked(pipeline.goal), TASK_LENGTH),
    task: fenced(clip(masked(task), TASK_LENGTH)),
    session: fenced(tailOf(masked(session), SESSION_LENGTH[small ? "small" : "usual"])),
    checks: verified ? CHECKED : UNCHECKED,
    known: related.map(lineOf).join("\n") || "Nothing on this subject.",
  };
  const prompt = renderPrompt("extractor", values, { prompts: run.settings.prompts, small });
  const lessons = readLessons(await askExtractor(stage, model, prompt, signal));
  if (!lessons) throw new Error("The extractor's reply could not be read.");
  if (stage.recall(LEARNED)) return;

  const ids = lessons
    .filter(({ text }) => masked(text) === text && secretsIn(text).length === 0)
    .map(({ replaces, ...lesson }) => {
      const shown = related.find(({ id }) => id === replaces);
      return memory.add({ ...lesson, verified, runId: run.rootId, node: node.id }, { replaces: shown?.id }).id;
    });
  stage.note(LEARNED, ids);
}
