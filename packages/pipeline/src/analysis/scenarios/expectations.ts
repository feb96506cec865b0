import { clip } from "@attractor/agent/internal";
import { asText, contextValue } from "../../engine/context.js";
import { MAIN } from "../../engine/state.js";
import { normalizeContextKey } from "../../language/text/dialects.js";
import { createSuggester, didYouMean } from "../../language/text/suggest.js";
import type { ItemReport } from "../../record/fan-fold.js";
import { describeEnding } from "../replay/offline-run.js";
import { explainPath } from "./explain-path.js";
import { splitVisit } from "./name-problems.js";
import type { Problem } from "./scenario.js";
import { type Expectation, listOf, type Scenario } from "./scenario.js";
import { flatten } from "./scripted-result.js";
import { MOST_ATTEMPTS, type ScriptedRun } from "./scripted-run.js";

const SHOWN_PATH_LENGTH = 400;
const SHOWN_PROMPT_LENGTH = 2000;

/** The expectations that a run did not meet. Each is placed within `expect`. */
export function* unmetExpectations(scripted: ScriptedRun, expect: Expectation): Generator<Problem> {
  const { ending, ledger } = scripted.offline;
  if (!ending) {
    yield { at: [], message: `The run had not ended after ${MOST_ATTEMPTS} stages. Lower max_visits.` };
    return;
  }
  const strayed = expect.path && explainPath(scripted, expect.path);
  if (strayed) {
    // Whatever else differs follows from this.
    yield { at: ["path", strayed.index], message: strayed.message };
    return;
  }

  const { path } = ledger.history;
  const shownPath = `path: ${clip(path.join(" -> "), SHOWN_PATH_LENGTH).replace(/\s+/g, " ")}`;
  const { status = "success", reason } = expect;
  if (ending.status !== status) {
    yield { at: ["status"], message: `Expected the status ${status}, but ${describeEnding(ending)}\n${shownPath}` };
  } else if (reason !== undefined && (status === "success" || !describeEnding(ending).includes(reason))) {
    yield { at: ["reason"], message: `Expected a reason with "${reason}", but ${describeEnding(ending)}` };
  }
  for (const [index, id] of (expect.visited ?? []).entries()) {
    if (!path.includes(id)) yield { at: ["visited", index], message: `${id} was not visited.\n${shownPath}` };
  }
  for (const [index, id] of (expect.not_visited ?? []).entries()) {
    const route = [...ledger.history.stages.values()].find(({ route }) => route?.to === id);
    const why = route
      ? `\nwhy: ${route.node} ended as ${route.status} and went there: ${route.route?.explanation}`
      : "";
    if (path.includes(id)) yield { at: ["not_visited", index], message: `${id} was visited.\n${shownPath}${why}` };
  }
  for (const [id, wanted] of Object.entries(expect.visits ?? {})) {
    const visits = path.filter((visited) => visited === id).length;
    if (visits !== wanted)
      yield { at: ["visits", id], message: `The visits to ${id} were ${visits}, not ${wanted}.\n${shownPath}` };
  }
  yield* unmetItems(scripted, expect);
  yield* unmetValues(scripted, expect);
  yield* unmetPrompts(scripted, expect, "in_prompt");
  yield* unmetPrompts(scripted, expect, "not_in_prompt");
}

/** A stage that never comes holds up the rest of `finish_order`, so the run would pass in some other order. */
export function* unkeptOrder({ offline }: ScriptedRun, finishOrder: readonly string[]): Generator<Problem> {
  const inBranches = [...offline.ledger.history.stages.values()].filter(({ cursor }) => cursor !== MAIN);
  const started = new Set(inBranches.map(({ node }) => node));
  for (const [index, entry] of finishOrder.entries()) {
    const { id } = splitVisit(offline.pipeline, entry);
    if (!started.has(id))
      yield {
        at: ["finish_order", index],
        message: `${id} did not run in a branch, so it has no place in finish_order.`,
      };
  }
}

/** A script for an item that is in no list would leave the scenario testing something else. */
export function* unusedScripts(scripted: ScriptedRun, { items = {}, landings = {} }: Scenario): Generator<Problem> {
  const known = itemsOf(scripted);
  for (const label of Object.keys(items)) {
    if (!known.has(label)) yield { at: ["items", label], message: noSuchItem(label, known) };
  }
  for (const name of Object.keys(landings)) {
    if (!scripted.landed.has(name)) yield { at: ["landings", name], message: `${name} did not come to a queue.` };
  }
}

function* unmetItems(scripted: ScriptedRun, expect: Expectation): Generator<Problem> {
  const known = itemsOf(scripted);
  for (const [label, wanted] of Object.entries(expect.items ?? {})) {
    const item = known.get(label);
    if (item?.status === wanted) continue;
    const actual = item && [item.status, item.reason].filter(Boolean).join(": ");
    const message = actual
      ? `Expected the item ${label} to end as ${wanted}, but it is ${actual}`
      : noSuchItem(label, known);
    yield { at: ["items", label], message };
  }
}

/** The latest item with each label. */
function itemsOf({ offline }: ScriptedRun): Map<string, ItemReport> {
  const { fans } = offline.ledger.history;
  const labelOf = ({ fan, label }: ItemReport): string => {
    const outer = fans.get(fan)?.parent;
    return outer ? `${labelOf(outer)} / ${label}` : label;
  };
  return new Map([...fans.values()].flatMap(({ items }) => items.map((item) => [labelOf(item), item])));
}

function noSuchItem(label: string, known: ReadonlyMap<string, ItemReport>): string {
  return `No list had the item ${label}. ${didYouMean(createSuggester(known.keys())(label))}`.trim();
}

/** Values are compared as text, as conditions see them. */
function* unmetValues({ offline }: ScriptedRun, expect: Expectation): Generator<Problem> {
  const context = offline.ledger.state.cursors.get(MAIN)?.context ?? new Map<string, unknown>();
  for (const [name, wanted] of flatten(expect.context ?? {})) {
    const key = normalizeContextKey(name);
    const value = contextValue(context, key);
    if (asText(value) === asText(wanted instanceof Date ? wanted.toISOString() : wanted)) continue;
    const hint = didYouMean(createSuggester(context.keys())(key));
    const actual = value === undefined ? `it is not set. ${hint}`.trim() : `it is ${JSON.stringify(value)}.`;
    yield { at: ["context", name], message: `Expected ${key} to be ${JSON.stringify(wanted)}, but ${actual}` };
  }
}

function* unmetPrompts(
  { offline, attempts }: ScriptedRun,
  expect: Expectation,
  key: "in_prompt" | "not_in_prompt",
): Generator<Problem> {
  for (const [reference, texts] of Object.entries(expect[key] ?? {})) {
    const at = [key, reference];
    const { id, visit } = splitVisit(offline.pipeline, reference);
    const prompts = attempts
      .filter((attempt) => attempt.order.node === id && (visit ?? attempt.visit) === attempt.visit)
      .flatMap(({ prompt }) => prompt ?? []);
    if (prompts.length === 0) {
      yield { at, message: `${reference} was not visited, so it had no prompt.` };
      continue;
    }
    for (const text of listOf(texts)) {
      const having = prompts.find((prompt) => prompt.includes(text));
      if ((having !== undefined) === (key === "in_prompt")) continue;
      const shown = clip(having ?? prompts.at(-1) ?? "", SHOWN_PROMPT_LENGTH).replace(/^/gm, "| ");
      yield {
        at,
        message: `The prompt of ${reference} ${having ? "has" : "lacks"} ${JSON.stringify(text)}:\n${shown}`,
      };
    }
  }
}
