// A report has its sections, its citations exist, and each figure is in what its own paragraph or row cites.
// Usage: report.mjs FILE [SECTION...]. With --publish first, it then adds the list of references.
import { writeFileSync } from "node:fs";
import { figuresIn, isRounded, numbersIn } from "./figures.mjs";
import { demand, output, readOutput, settle } from "./gate.mjs";
import { readCalculations, readEvidence } from "./ledger.mjs";

const REFERENCES = "\n<!-- The references below are generated. -->\n";
const CITATION = /\[([EC]\d+(?:[,;] *[EC]\d+)*)\]/g;
const NOT_A_FACT = /\[(assumption|target)\]/i;

const publishing = process.argv[2] === "--publish";
const [name, ...sections] = process.argv.slice(publishing ? 3 : 2);
const evidence = readEvidence();
const calculations = readCalculations(evidence);
settle();

const [report] = readOutput(name).split(REFERENCES);
const idsIn = (text) => Array.from(text.matchAll(CITATION)).flatMap(([, ids]) => ids.split(/[,;] */));
const cited = new Set(idsIn(report));
const given = numbersIn(`${process.env.goal} ${process.env.budget ?? ""}`);

function numbersOf(id) {
  if (evidence.has(id)) return numbersIn(evidence.get(id).quote);
  const { value = Number.NaN, inputs } = calculations.get(id) ?? {};
  return [value, ...Object.values(inputs ?? {}).map((input) => input.value)];
}

function checkFigures(passage) {
  const supported = [...given, ...idsIn(passage).flatMap(numbersOf)];
  const prose = passage.replace(CITATION, "").replace(/`[^`]*\.\w+`|\d{4}-\d\d-\d\d|^(#+ )?\d+(\.\d+)*[.)]? /gm, "");
  // A mark covers only its own sentence, or its own cell of a table.
  const asserted = prose.split(/(?<=[.!?])\s+(?!\[)|\|/).filter((sentence) => !NOT_A_FACT.test(sentence));
  for (const figure of asserted.flatMap(figuresIn).filter(({ isClaim }) => isClaim)) {
    demand(
      supported.some((number) => isRounded(figure, number)),
      `${name}: ${figure.written} is in nothing that its paragraph or row cites: "${passage.trim().slice(0, 80)}". ` +
        "Cite the evidence or calculation that has it, mark it [assumption] or [target], or remove it.",
    );
  }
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

const parts = report.split(/^## +(?:\d+\. +)?/m).slice(1);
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
