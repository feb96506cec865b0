import { isAbsolute } from "node:path";
import { cannotFail } from "../../language/graph/cannot-fail.js";
import { foreignReferences } from "../../language/graph/command-variables.js";
import { type Acceptance, type Plan, type Subtask, stepsOf } from "./plan.js";
import { type GoalProgress, notTakenOver } from "./progress.js";

/** What is wrong with a plan, in sentences for its planner. Only a person's comment lets unfinished work be dropped. */
export function planProblems({ subtasks, acceptance }: Plan, progress: GoalProgress, mayDrop: boolean): string[] {
  if (subtasks.length === 0) return ["The plan has no subtasks. Give at least one."];
  const dropped = mayDrop ? [] : notTakenOver(progress.unfinished, subtasks);
  return [
    ...subtasks.flatMap((subtask) => [...subtaskProblems(subtask, subtasks, progress)]),
    ...(acceptance ? checkProblems("the whole goal", acceptance) : []),
    ...cycleProblems(subtasks),
    ...dropped.map(
      ({ id }) =>
        `${id} is not finished, and the plan drops it. Keep it under its id, or name it in "replaces" of the subtasks that do its work.`,
    ),
  ].filter((problem, index, all) => all.indexOf(problem) === index);
}

function* subtaskProblems(subtask: Subtask, all: readonly Subtask[], { finished }: GoalProgress): Generator<string> {
  const { id, depends_on, changes_tests, acceptance } = subtask;
  const known = new Set([...finished, ...all].map((other) => other.id));
  if (all.some((other) => other !== subtask && other.id === id)) yield `Two subtasks have the id ${id}.`;
  if (finished.some((other) => other.id === id))
    yield `${id} is finished. Leave it out, or give the new work on it an id of its own.`;
  for (const missing of depends_on.filter((other) => !known.has(other)))
    yield `${id} depends on ${missing}, which is no subtask. The ids are: ${[...known].join(", ")}.`;
  if (!acceptance.command && !acceptance.criteria && acceptance.files.length === 0)
    yield `${id} has no acceptance check. Give it a command, files or criteria.`;
  yield* checkProblems(id, acceptance);
  for (const test of changes_tests.filter((path) => !isPlainPath(path) || /[*?]|^[./]+$/.test(path)))
    yield `${JSON.stringify(test)}, among the tests that ${id} changes, must name one file or folder inside the workspace, without a wildcard, a comma or braces.`;
}

function* checkProblems(owner: string, { command, files }: Acceptance): Generator<string> {
  if (cannotFail(command))
    yield `The command for ${owner} cannot fail: it checks nothing, or throws its result away. Let the check's exit status be the command's.`;
  for (const { text } of foreignReferences(command))
    yield `The command for ${owner} has ${text}, which a pipeline would take for one of its variables. Do without it.`;
  for (const file of files.filter((path) => !isPlainPath(path)))
    yield `${JSON.stringify(file)}, among the files for ${owner}, must be a path inside the workspace, without a comma or braces.`;
}

function isPlainPath(path: string): boolean {
  return path !== "" && !isAbsolute(path) && !/^~|[,{}\n]/.test(path) && !path.split("/").includes("..");
}

/** Each subtask that cannot be placed waits for another such, so following them must come round. */
function cycleProblems(subtasks: readonly Subtask[]): string[] {
  const stuck = new Map(subtasks.map((subtask) => [subtask.id, subtask]));
  for (const { id } of stepsOf(subtasks).flat()) stuck.delete(id);
  const walk: string[] = [];
  let [next] = stuck.keys();
  while (next !== undefined && !walk.includes(next)) {
    walk.push(next);
    next = stuck.get(next)?.depends_on.find((other) => stuck.has(other));
  }
  if (next === undefined) return [];
  const cycle = [...walk.slice(walk.indexOf(next) + 1), next].join(", which depends on ");
  return [`The dependencies form a cycle: ${next} depends on ${cycle}. Remove one of them, or merge those subtasks.`];
}
