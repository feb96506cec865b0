// The evidence and the calculations on which an analysis rests. Reading either checks it.
import { existsSync } from "node:fs";
import { numbersIn } from "./figures.mjs";
import { pathFinder } from "./files.mjs";
import { byId, demand, demandTexts, isText, objectsIn, output, readJson } from "./gate.mjs";
import { demandQuote, sourceFiles } from "./sources.mjs";

const LONGEST_QUOTE = 600;
const TOKEN = /\d+(?:\.\d+)?|[A-Za-z_]\w*|\*\*|\S/g;
/** Any other number in a formula would be a figure with no source. */
const CONSTANTS = new Set([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 52, 100, 365, 1e3, 1e6, 1e9]);

/** The evidence by id, each entry with the line of its quote. */
export function readEvidence() {
  const findSource = pathFinder(sourceFiles());
  const evidence = byId(objectsIn(readJson("evidence.json"), "evidence.json"), "E", "evidence.json");
  for (const [id, entry] of evidence) {
    const { file, quote } = entry;
    demandTexts(entry, ["note"], id);
    demand(!(quote?.length > LONGEST_QUOTE), `${id}: a quote may have ${LONGEST_QUOTE} characters. Split it.`);
    const path = findSource(file);
    if (demand(path, `${id}: ${JSON.stringify(file)} is not one of the sources.`))
      Object.assign(entry, { file: path, line: demandQuote(path, quote, id) });
  }
  return evidence;
}

/** Demands a list of at least `least` ids that are all known. */
export function demandIds(ids, known, place, least = 1) {
  if (!demand(Array.isArray(ids) && ids.length >= least, `${place} needs a list of ids such as ["E1"].`)) return;
  for (const id of ids) demand(known.has(id), `${place}: there is no ${id}.`);
}

/** The calculations by id, each with its value worked out here. */
export function readCalculations(evidence) {
  const written = existsSync(output("calculations.json")) ? readJson("calculations.json") : [];
  const done = new Map();
  for (const [id, calculation] of byId(objectsIn(written, "calculations.json", 0), "C", "calculations.json")) {
    demandTexts(calculation, ["label", "formula"], id);
    const inputs = new Map([...done].map(([earlier, { value }]) => [earlier, value]));
    for (const [name, input] of Object.entries(calculation.inputs ?? {})) {
      checkInput(input ?? {}, evidence, done, `${id}, input ${name}`);
      inputs.set(name, input?.value);
    }
    const value = evaluate(String(calculation.formula), inputs, id);
    if (value !== undefined)
      demand(
        roundsTo(value, calculation.value),
        `${id}: the formula gives ${value}, and "value" says ${calculation.value}.`,
      );
    done.set(id, { ...calculation, value });
  }
  return done;
}

function roundsTo(exact, written) {
  const step = 10 ** -(String(written).split(".")[1]?.length ?? 0);
  return typeof written === "number" && Math.abs(exact - written) <= step / 2 + 1e-9;
}

function checkInput({ value, from, assumption }, evidence, earlier, place) {
  if (!demand(Number.isFinite(value), `${place} needs a "value" that is a number.`) || isText(assumption)) return;
  if (earlier.has(from))
    return demand(roundsTo(earlier.get(from).value, value), `${place}: ${from} does not give ${value}.`);
  if (!demand(evidence.has(from), `${place} needs "from" with an id of the evidence, or "assumption" with a reason.`))
    return;
  const isQuoted = numbersIn(String(evidence.get(from).quote)).some(
    (number) => Math.abs(number - Math.abs(value)) < 1e-6,
  );
  demand(isQuoted, `${place}: the quote of ${from} does not have the number ${value}.`);
}

function evaluate(formula, inputs, id) {
  const tokens = formula.match(TOKEN) ?? [];
  const stray = tokens.find(
    (token) => !/^(\*\*|[-+*/()])$/.test(token) && !inputs.has(token) && !CONSTANTS.has(Number(token)),
  );
  if (!demand(!stray, `${id}: "${stray}" is no input, earlier calculation or one of + - * / ** ( ). Make it an input.`))
    return undefined;
  // Only numbers and operators are left, so this runs no code of the model's.
  const arithmetic = tokens.map((token) => (inputs.has(token) ? `(${Number(inputs.get(token))})` : token)).join(" ");
  try {
    const value = new Function(`return ${arithmetic}`)();
    return demand(Number.isFinite(value), `${id}: the formula gives ${value}.`) ? value : undefined;
  } catch (error) {
    demand(false, `${id}: the formula cannot be read (${error.message}).`);
    return undefined;
  }
}
