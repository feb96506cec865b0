import type { Spend } from "@attractor/agent";
import { addSpend, noSpend } from "@attractor/agent/internal";
import { RunError } from "@attractor/pipeline";
import * as z from "zod";
import type { Repository } from "./repository.js";

const FORMAT = 1;

const filesSchema = z.object({
  /** The workspace's commit when the stage began, the stage's `HEAD`, and its files as a commit on top of that. */
  base: z.string(),
  head: z.string(),
  work: z.string(),
  /** The same for the files that git ignores. */
  ignoredBase: z.string().optional(),
  ignored: z.string().optional(),
});

const stateSchema = z.object({
  /** Who may write the cursor's next checkpoint: the workflow's launch, and Temporal's attempt at it. */
  launch: z.number(),
  attempt: z.number(),
  journalLength: z.number(),
  /** How many sessions and child runs it holds. */
  journalCount: z.number(),
  /** What the cursor has spent in all its stages, and the providers that have answered it. */
  spend: z.object({
    costUsd: z.number(),
    tokens: z.number(),
    unpricedTokens: z.number(),
    assumedUsd: z.number().optional(),
  }),
  answered: z.array(z.string()),
  stage: z
    .object({
      serial: z.number(),
      journals: z.array(z.string()),
      usedAnswers: z.array(z.string()),
      files: filesSchema.optional(),
    })
    .optional(),
});

export type SavedFiles = z.infer<typeof filesSchema>;
export type CheckpointState = z.infer<typeof stateSchema>;

/** How far one cursor has come. Its state is the body of its commit's message, so that one command lists them all. */
export interface Checkpoint extends CheckpointState {
  readonly commit: string;
}

export const BLANK: CheckpointState = {
  launch: 0,
  attempt: 0,
  journalLength: 0,
  journalCount: 0,
  spend: noSpend,
  answered: [],
};

export function messageOf(subject: string, state: CheckpointState): string {
  return `${subject.replace(/\s+/g, " ")}\n\n${JSON.stringify({ format: FORMAT, ...stateSchema.parse(state) })}\n`;
}

export function parseCheckpoint(commit: string, body: string): Checkpoint {
  const state = z.looseObject({ format: z.number() }).parse(JSON.parse(body));
  if (state.format > FORMAT)
    throw new RunError("not_ready", "The run was written by a newer Attractor. Upgrade this one.");
  return { ...stateSchema.parse(state), commit };
}

export function totalSpend(checkpoints: readonly CheckpointState[]): Spend {
  return checkpoints.map(({ spend }) => spend).reduce(addSpend, noSpend);
}

/** The files of each stage of these cursors, by its serial, as the stage's last checkpoint has them. */
export async function readStageFiles(
  repository: Repository,
  tips: Iterable<Checkpoint>,
): Promise<Map<number, SavedFiles>> {
  const files = new Map<number, SavedFiles>();
  const input = Array.from(tips, ({ commit }) => `${commit}\n`).join("");
  if (input === "") return files;
  const order = ["--first-parent", "--topo-order", "--reverse"];
  const lines = await repository.git.text(["log", ...order, "--format=%H %b", "--stdin"], { input });
  for (const [, commit = "", body = ""] of lines.matchAll(/^(\w{40}) (.+)$/gm)) {
    const { stage } = parseCheckpoint(commit, body);
    if (stage?.files) files.set(stage.serial, stage.files);
  }
  return files;
}
