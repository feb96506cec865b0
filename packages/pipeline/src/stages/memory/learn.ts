import { Masker } from "@attractor/agent";
import { clip, fenced, masksIn, messageOf, suspectedSecrets, tailOf } from "@attractor/agent/internal";
import * as z from "zod";
import { reasonOf } from "../../engine/outcome.js";
import { after } from "../../record/sleep.js";
import type { Finished } from "../context/handler.js";
import type { StageContext, StageMemory } from "../context/stage-context.js";
import { type ModelChoice, onModel, stageModel } from "../context/stage-model.js";
import { renderPrompt } from "../prompts/prompts.js";
import { jsonInReply } from "../text/json-in-reply.js";
import { lineOf, troubleOf } from "./recall.js";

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
export async function learnFrom(stage: StageContext, result: Finished, signal: AbortSignal): Promise<boolean> {
  const teaches = stage.node.type === "codergen" && stage.verification?.status !== "accepted";
  const memory = teaches ? stage.memory : undefined;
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
  readonly stage: StageContext;
  readonly result: Finished;
  readonly memory: StageMemory;
  readonly model: ModelChoice;
  readonly signal: AbortSignal;
}

async function extract(extraction: Extraction): Promise<void> {
  const { stage, result, memory, model, signal } = extraction;
  const { node, pipeline, settings } = stage;
  const verified = stage.verification?.status === "passed";
  const task = [troubleOf(stage), stage.task].join("\n\n").trim();
  const session = stage.transcript() ?? result.output ?? "";
  // A lesson outlives its run, so here whatever looks like a secret counts as one. They are looked for in the whole
  // of each text, since a clipped one may keep a value and lose its name.
  const suspects = new Masker();
  suspects.addValues("suspected", [pipeline.goal, task, session].flatMap(suspectedSecrets));
  const masked = (text: string): string => suspects.mask(stage.masker.mask(text));

  const small = await stage.agentFor("extractor", model).isSmall(model, signal);
  const related = memory.entries.search(`${result.output ?? ""}\n${task}`, RELATED_ENTRIES);
  const shownSession = tailOf(masked(session), SESSION_LENGTH[small ? "small" : "usual"]);
  const showsTask = shownSession.includes(masked(stage.task.trim()));
  const values = {
    goal: clip(masked(pipeline.goal), TASK_LENGTH),
    task: showsTask ? "It is given below." : fenced(clip(masked(task), TASK_LENGTH)),
    session: fenced(shownSession),
    checks: verified ? CHECKED : UNCHECKED,
    known: related.map(lineOf).join("\n") || "Nothing on this subject.",
  };
  const prompt = renderPrompt("extractor", values, { prompts: settings.prompts, small });
  const lessons = readLessons(await askExtractor(extraction, prompt));
  if (!lessons) throw new Error("The extractor's reply could not be read.");
  if (stage.recall(LEARNED)) return;

  const ids = lessons
    .filter(({ text }) => masked(text) === text && masksIn(text).length + suspectedSecrets(text).length === 0)
    .map(({ replaces, ...lesson }) => {
      const shown = related.find(({ id }) => id === replaces);
      return memory.entries.add({ ...lesson, verified, runId: memory.runId, node: node.id }, { replaces: shown?.id })
        .id;
    });
  stage.note(LEARNED, ids);
}

/** The model in the `extractor` role, else the run's default, else the stage's, unless a back end did its work. */
function extractorModel(stage: StageContext): ModelChoice | undefined {
  const { node, settings } = stage;
  if (!stage.agentFor("worker").capabilities.sessions && settings.roles?.extractor === undefined) return undefined;
  return stageModel(onModel(node, "extractor"), settings) ?? stageModel(node, settings);
}

/** Asks in a session of its own, whose journal counts the cost and keeps a resume from asking again. */
async function askExtractor({ stage, model, signal }: Extraction, prompt: string): Promise<string> {
  const sessionId = `${stage.runId}.${stage.order.serial}.extractor`;
  const conversation = await stage.converse({ role: "extractor", access: "none", sessionId, model, signal });
  const response = await conversation.say("extract", prompt).finally(conversation.close);
  if (response.type === "reply") return response.text;
  if (signal.aborted) throw new Error("The extractor took too long.");
  if (response.stalled) throw new Error("The extractor's reply was truncated or unfinished.");
  const { result } = response;
  throw new Error(result.status === "paused" ? result.pause.reason : `The extractor failed: ${reasonOf(result)}.`);
}

const MOST_LESSONS = 5;
const LONGEST_LESSON = 500;

const lessonSchema = z.object({
  kind: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["decision", "discovery", "fix"])),
  // One line, so that an entry cannot pass for a section of a later prompt.
  text: z
    .string()
    .transform((text) => text.replace(/[\s\p{Cc}]+/gu, " ").trim())
    .pipe(z.string().min(1).max(LONGEST_LESSON)),
  replaces: z.int().optional().catch(undefined),
});
const replySchema = z.object({ entries: z.array(z.unknown()) });

export type Lesson = z.output<typeof lessonSchema>;

/** The well-formed entries of an extractor's reply, or nothing if it cannot be read. */
export function readLessons(reply: string): Lesson[] | undefined {
  const entries = replySchema.safeParse(JSON.parse(jsonInReply(reply) ?? "null")).data?.entries;
  if (!entries) return undefined;
  const lessons = entries.flatMap((entry) => lessonSchema.safeParse(entry).data ?? []);
  return lessons.length === 0 && entries.length > 0 ? undefined : lessons.slice(0, MOST_LESSONS);
}
