import { isStageStatus, type Outcome } from "../../engine/outcome.js";
import { routeLabel } from "../../engine/routes.js";
import { normalizeOutcomeWord } from "../../language/text/dialects.js";
import { parseJson } from "../text/json-in-reply.js";
import { outcomeOfReport, type ReportingStage, reportFields } from "./status-report.js";

const SOURCE = "the verdict at the end of its reply";
const OUTCOME_LINE = /^(?:(?:final|overall|my|the|so,?) )*(outcome|status)\s*[=:]\s*(\w[\w-]*)(.*)$/i;
/** What may follow a verdict without making it the start of a sentence. */
const SEPARATOR = /^\s*$|^\s*[.,;:!(–—]\s*|^\s+-\s+|^\s+(?=\w+=|because )/;
const LABEL_LINE = /(?:^|^outcome.*\s)preferred_(?:next_)?label\s*[=:]\s*(.+?)\.?$/i;
const JSON_LINES_TRIED = 200;

/** The verdict with which a reply ends: a line such as `outcome=fail`, or a JSON object like a status file. */
export function verdictInText(stage: ReportingStage, text: string): Outcome | undefined {
  const lines = text.trimEnd().replace(/```$/, "").trimEnd().split("\n").slice(-JSON_LINES_TRIED);
  const report = trailingJson(lines) ?? trailingLines(stage, lines);
  return report && outcomeOfReport(stage, report, SOURCE);
}

function trailingJson(lines: readonly string[]): object | undefined {
  if (!lines.at(-1)?.endsWith("}")) return undefined;
  for (let first = lines.length - 1; first >= 0; first--) {
    if (!lines[first]?.trimStart().startsWith("{")) continue;
    const fields = reportFields(parseJson(lines.slice(first).join("\n")));
    if (!fields) continue;
    // A reply may well end in data that has a `status` of its own, so that field alone must be one of our words.
    const hasOutcome =
      typeof fields.outcome === "string" &&
      (!("status" in fields) || isStageStatus(normalizeOutcomeWord(fields.outcome)));
    if (hasOutcome) return fields;
    return "preferred_label" in fields || "context_updates" in fields ? { outcome: "success", ...fields } : undefined;
  }
  return undefined;
}

function trailingLines(stage: ReportingStage, lines: readonly string[]): object | undefined {
  const [last = "", before = ""] = lines
    .filter((line) => line.trim() !== "")
    .map(withoutMarkup)
    .reverse();
  const lastLabel = LABEL_LINE.exec(last)?.[1];
  const report = outcomeLine(stage, last) ?? (lastLabel === undefined ? undefined : outcomeLine(stage, before));
  if (!report && lastLabel === undefined) return undefined;
  return { outcome: "success", ...report, preferred_label: lastLabel ?? LABEL_LINE.exec(before)?.[1] };
}

/** Prose such as "Outcome: success is not certain" or "Status: done" is no verdict. A doubtful failure still is one. */
function outcomeLine({ pipeline, node }: ReportingStage, line: string): object | undefined {
  const [, key = "", word = "", tail = ""] = OUTCOME_LINE.exec(line) ?? [];
  if (word === "") return undefined;
  const status = normalizeOutcomeWord(word);
  const notes = tail.replace(SEPARATOR, "").trim();
  const known = isStageStatus(status) || routeLabel(pipeline, node, word) !== undefined;
  const meant = known ? SEPARATOR.test(tail) : key.toLowerCase() === "outcome" && notes === "";
  return meant || status === "fail" || status === "retry" ? { outcome: word, notes: notes || undefined } : undefined;
}

function withoutMarkup(line: string): string {
  return line
    .replace(/[*`"]|(?<=[=:] *)'|'(?!\w)/g, "")
    .replace(/^[\s#>-]+/, "")
    .trim();
}
