// Every finding quotes code that is where it says. With --publish, it writes the review, and fails if a finding blocks.
// With --start, it checks the inputs and makes the folder. With --reply, the findings are the stage's reply.
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { isInside, lineOfQuote, prepareOutput, textOf } from "./files.mjs";
import {
  demand,
  demandTexts,
  isText,
  keepReply,
  objectsIn,
  output,
  readJson,
  readOutput,
  settle,
  stop,
} from "./gate.mjs";

const SEVERITIES = ["blocker", "major", "minor"];
const FILES = ["change.diff", "findings.json", "review.md"];
const LINES_OFF = 3;

const { fail_on: failOn } = process.env;
if (![...SEVERITIES, "never"].includes(failOn)) stop(`fail_on=${failOn} must be ${SEVERITIES.join(", ")} or never.`);
if (process.argv[2] === "--start") {
  prepareOutput(FILES);
  // A review is about the change and no part of it, so git is not to see it.
  const ignored = [".gitignore", ...FILES, "earlier-*/"].map((name) => `/${name}\n`).join("");
  if (!existsSync(output(".gitignore"))) writeFileSync(output(".gitignore"), ignored);
  process.exit(0);
}

if (process.argv[2] === "--reply") keepReply("findings.json");

const review = readJson("findings.json");
const removed = readOutput("change.diff")
  .split("\n")
  .flatMap((line) => (line.startsWith("-") ? line.slice(1) : []));
demandTexts(review, ["summary"], "findings.json");
const findings = objectsIn(review.findings, '"findings" in findings.json', 0);
for (const finding of findings) {
  const place = `The finding "${finding.title}"`;
  demandTexts(finding, ["title", "file", "quote", "problem", "fix"], place);
  demand(SEVERITIES.includes(finding.severity), `${place} needs a "severity": ${SEVERITIES.join(", ")}.`);
  if (isText(finding.file) && isText(finding.quote)) checkPlace(finding, place);
}
settle();

function checkPlace({ file, line, quote }, place) {
  if (line === null)
    return demand(lineOfQuote(removed.join("\n"), quote), `${place}: the change removes no such code.`);
  const exists = isInside(file, ".") && statSync(file, { throwIfNoEntry: false })?.isFile();
  if (!demand(exists, `${place}: there is no file ${file}.`)) return;
  if (!demand(Number.isInteger(line) && line > 0, `${place} needs a "line", or null for code that was removed.`))
    return;
  // Code in a legacy encoding is shown to the agent as Latin-1, so that is how it is quoted.
  const found = lineOfQuote(textOf(file) ?? readFileSync(file, "latin1"), quote, Math.max(1, line - LINES_OFF));
  demand(found <= line + LINES_OFF, `${place}: its quote is not at line ${line} of ${file}.`);
}

function section({ severity, title, file, line, quote, problem, fix }) {
  const place = line === null ? `\`${file}\`, removed` : `\`${file}:${line}\``;
  return `## ${severity}: ${title}\n\n${place}\n\n${quote.replace(/^/gm, "    ")}\n\n${problem}\n\n**Fix:** ${fix}`;
}

if (process.argv[2] === "--publish") {
  const rank = ({ severity }) => SEVERITIES.indexOf(severity);
  const sections = findings.toSorted((a, b) => rank(a) - rank(b)).map(section);
  writeFileSync(output("review.md"), `# Review\n\n${review.summary}\n\n${sections.join("\n\n") || "No findings."}\n`);
  console.log(`Wrote ${output("review.md")}. Findings: ${findings.length}.`);
  for (const finding of findings)
    demand(rank(finding) > SEVERITIES.indexOf(failOn), `${finding.severity}: ${finding.title}`);
  settle();
}
