// A report has its sections, its citations exist, and each figure is in what its own paragraph or row cites.
// Usage: report.mjs FILE [SECTION...]. With --publish first, it then adds the list of references.
import { writeFileSync } from "node:fs";
import { figuresIn, isRounded, statedIn, withoutLabels } from "./figures.mjs";
import { demand, output, readOutput, settle } from "./gate.mjs";
import { readCalculations, readEvidence } from "./ledger.mjs";

const REFERENCES = "\n<!-- The references below are generated. -->\n";
const CITATION = /\[[^\]\n]*\]/g;
const NOT_A_FACT = /\[[^\]\n]*\b(assumption|target)\b[^\]\n]*\]/i;
/** The user's own figures need no source. */
const INPUTS = ["goal", "budget", "horizon", "target", "company", "competitors", "product", "client"];

const publishing = process.argv[2] === "--publish";
const [name, ...sections] = process.argv.slice(publishing ? 3 : 2);
const evidence = readEvidence();
const calculations = readCalculations(evidence);
settle();

const [report] = readOutput(name).split(REFERENCES);
const idsIn = (text) => (text.match(CITATION) ?? []).flatMap((brackets) => brackets.match(/\b[EC]\d+\b/g) ?? []);
const cited = new Set(idsIn(report));
const given = INPUTS.flatMap((input) => statedIn(process.env[input] ?? "")).filter(({ isClaim }) => isClaim);

function figuresOf(id) {
  if (evidence.has(id)) return statedIn(evidence.get(id).quote);
  const calculation = calculations.get(id);
  return calculation ? [calculation, ...Object.values(calculation.inputs ?? {})].map(({ value }) => ({ value })) : [];
}

function checkFigures(passage) {
  const supported = [...given, ...idsIn(passage).flatMap(figuresOf)];
  // A mark covers only its own sentence, or its own cell of a table.
  const sentences = withoutLabels(passage).split(/(?<=[.!?])\s+(?!\[)|\|/);
  const unsupported = sentences
    .filter((sentence) => !NOT_A_FACT.test(sentence))
    .flatMap(figuresIn)
    .filter((figure) => figure.isClaim && !supported.some((source) => isRounded(figure, source)));
  if (unsupported.length === 0) return;
  demand(
    false,
    `These figures of ${name} are in nothing that their paragraph, item or row cites. For each, cite the evidence or ` +
      "calculation that has it, mark it [assumption] or [target], or remove it.",
  );
  demand(false, `- ${unsupported.map(({ written }) => written).join("; ")} in "${passage.trim().slice(0, 60)}"`);
}

function reference(id) {
  const oneLine = (text) => text.trim().replace(/\s+/g, " ");
  if (evidence.has(id)) {
    const { file, line, quote } = evidence.get(id);
    return `- **${id}** \`${file}:${line}\`: "${oneLine(quote)}"`;
  }
  const { label, formula, value, inputs } = calculations.get(id);
  const sources = Object.entries(inputs ?? {}).map(
    ([input, { value, from, assumption }]) => `${input} = ${value} (${assumption ? `assumed: ${assumption}` : from})`,
  );
  return oneLine([`- **${id}** ${label}: \`${formula}\` = ${Number(value.toPrecision(8))}`, ...sources].join("; "));
}

const parts = report.split(/^## +\**(?:\d+[.)] +)?\**/m).slice(1);
for (const section of sections) {
  const part = parts.find((each) => each.toLowerCase().startsWith(section.toLowerCase()));
  demand(part && /\n\s*\S/.test(part), `${name} needs a section "## ${section}" that says something.`);
}
demand(
  [...cited].some((id) => evidence.has(id)),
  `${name} cites no evidence. Cite it like this: [E1].`,
);
for (const id of cited) demand(evidence.has(id) || calculations.has(id), `${name} cites ${id}, which does not exist.`);
for (const passage of report.split(/\n\s*\n|\n(?=\s*(?:[-*+] |\d+\. |\||#))/)) checkFigures(passage);
settle();

if (publishing) {
  const inputs = [...calculations.values()].flatMap((each) => Object.values(each.inputs ?? {}));
  const used = [...evidence.keys()].filter((id) => cited.has(id) || inputs.some(({ from }) => from === id));
  const references = [...used, ...calculations.keys()].map(reference).join("\n");
  writeFileSync(output(name), `${report.trimEnd()}\n${REFERENCES}\n## References\n\n${references}\n`);
  console.log(`Wrote ${output(name)}`);
}
