import { isStageStatus, STAGE_STATUSES } from "../../engine/outcome.js";
import { routeLabel, valuesTested } from "../../engine/routes.js";
import { routesOf } from "../../language/graph/edges.js";
import { fansAround } from "../../language/graph/for-each.js";
import type { Pipeline, PipelineNode, PipelineSource } from "../../language/graph/pipeline.js";
import { normalizeOutcomeWord } from "../../language/text/dialects.js";
import { createSuggester, didYouMean } from "../../language/text/suggest.js";
import { questionType } from "../../stages/human-gate.js";
import { gateChoices } from "../../stages/interview/gate-choices.js";
import { answerProblem } from "../../stages/interview/match-answer.js";
import { doesWork } from "../outcomes/key-flow.js";
import type { KeyPath, Problem } from "./scenario.js";
import { listOf, type Scenario, type Script, type ScriptedAnswer, type ScriptedAttempt, visitsOf } from "./scenario.js";
import { PAUSED, statusOf } from "./scripted-result.js";

/** Splits `node@2`, unless a node has that very id. */
export function splitVisit({ nodes }: Pipeline, reference: string): { id: string; visit?: number } {
  const [, id, visit] = nodes.has(reference) ? [] : (/^(.*)@([1-9]\d*)$/s.exec(reference) ?? []);
  return id === undefined ? { id: reference } : { id, visit: Number(visit) };
}

/** What a scenario names that its pipeline does not have. Left alone, such a slip would pass for a test. */
export function nameProblems(source: PipelineSource, pipeline: Pipeline, scenario: Scenario): Problem[] {
  const { items = {}, landings = {}, vars = {}, finish_order = [], expect = {} } = scenario;
  const problems: Problem[] = [];
  const suggestNode = createSuggester(pipeline.nodes.keys());
  function find(id: string, ...at: KeyPath): PipelineNode | undefined {
    const node = pipeline.nodes.get(id);
    if (!node)
      problems.push({ at, message: `The pipeline has no node \`${id}\`. ${didYouMean(suggestNode(id))}`.trim() });
    return node;
  }
  const report = (message: string | undefined, ...at: KeyPath): void =>
    void (message && problems.push({ at, message }));

  function checkScript({ stages = {}, answers = {} }: Script, ...within: KeyPath): void {
    function findScripted(id: string, part: keyof Script): PipelineNode | undefined {
      const node = find(id, ...within, part, id);
      const isAstray = node && within.length > 0 && fansAround(pipeline, id).length === 0;
      report(isAstray ? `No item comes to \`${id}\`, so its script is not an item's.` : undefined, ...within, part, id);
      return node;
    }
    for (const [id, script] of Object.entries(stages)) {
      const node = findScripted(id, "stages");
      for (const [visit, attempts] of node ? visitsOf(script).entries() : []) {
        for (const attempt of attempts) {
          report(node && attemptProblem(pipeline, node, attempt), ...within, "stages", id, visit);
          for (const next of listOf(attempt.next)) find(next, ...within, "stages", id, visit);
        }
      }
    }
    for (const [id, given] of Object.entries(answers)) {
      const node = findScripted(id, "answers");
      for (const [index, answer] of listOf(given).entries())
        report(node && gateProblem(node, answer), ...within, "answers", id, index);
    }
  }

  checkScript(scenario);
  for (const [label, script] of Object.entries(items)) checkScript(script, "items", label);
  const hasCommand = [...pipeline.nodes.values()].some(({ parallel }) => parallel.landCommand !== undefined);
  for (const [name, tries] of Object.entries(landings)) {
    const lacksCommand = !hasCommand && listOf(tries).includes("command_fails");
    report(lacksCommand ? "The pipeline has no land_command." : undefined, "landings", name);
  }
  for (const name of Object.keys(vars)) {
    report(hasWord(source, name) ? undefined : `The pipeline has no variable \`${name}\`.`, "vars", name);
  }
  for (const [index, entry] of finish_order.entries()) find(splitVisit(pipeline, entry).id, "finish_order", index);
  for (const key of ["path", "visited", "not_visited"] as const) {
    for (const [index, id] of (expect[key] ?? []).entries()) find(id, "expect", key, index);
  }
  for (const id of Object.keys(expect.visits ?? {})) find(id, "expect", "visits", id);
  for (const key of ["in_prompt", "not_in_prompt"] as const) {
    for (const reference of Object.keys(expect[key] ?? {})) {
      const node = find(splitVisit(pipeline, reference).id, "expect", key, reference);
      const silent = node && node.prompt === "" && node.type !== "codergen" && node.type !== "wait.human";
      report(silent ? `\`${node.id}\` has no prompt.` : undefined, "expect", key, reference);
    }
  }
  return problems;
}

function attemptProblem(pipeline: Pipeline, node: PipelineNode, attempt: ScriptedAttempt): string | undefined {
  const { id, type } = node;
  const { outcome = "success", exit_code, stderr } = attempt;
  if (type === "wait.human") return `\`${id}\` is a human gate, so its place is under \`answers\`.`;
  if (type === "conditional" || type === "exit")
    return `\`${id}\` has no outcome of its own. Script the stage before it.`;
  if (type !== "tool" && (exit_code ?? stderr) !== undefined)
    return `\`${id}\` runs no command, so it has no exit_code or stderr.`;
  if (attempt.list !== undefined && node.parallel.forEach === undefined)
    return `\`${id}\` has no for_each, so it takes no list.`;
  if (exit_code && statusOf(pipeline, node, attempt) !== "fail")
    return `A command that exits with ${exit_code} fails, whatever else it says.`;
  const word = normalizeOutcomeWord(outcome);
  if (word === PAUSED || isStageStatus(word) || (doesWork(node) && routeLabel(pipeline, node, word) !== undefined))
    return undefined;
  const words = [
    ...new Set([...STAGE_STATUSES, ...routesOf(pipeline, node).flatMap((edge) => valuesTested(edge, "outcome"))]),
  ];
  return `\`${outcome}\` is not an outcome of \`${id}\`. ${didYouMean(createSuggester(words)(word))}They are: ${words.join(", ")}.`;
}

function gateProblem(node: PipelineNode, answer: ScriptedAnswer): string | undefined {
  if (node.type !== "wait.human") return `\`${node.id}\` is not a human gate, so its place is under \`stages\`.`;
  if (typeof answer === "object") return node.timeoutMs === undefined ? `\`${node.id}\` has no timeout.` : undefined;
  const options = gateChoices(node);
  return answerProblem({ type: questionType(node, options), options }, String(answer));
}

/** A variable need not be declared, and a command's script may read it, so any mention of it will do. */
export function hasWord({ text, files, children }: PipelineSource, name: string): boolean {
  const parts = name.match(/\w+/g) ?? [];
  const mentions = (content: string): boolean => parts.every((part) => new RegExp(`\\b${part}\\b`, "i").test(content));
  return (
    [text, ...Object.values(files)].some(mentions) || Object.values(children).some((child) => hasWord(child, name))
  );
}
