// Every document has one record, and every value has a quote from that document. With --publish, it writes the table.
import { writeFileSync } from "node:fs";
import { numbersIn } from "./figures.mjs";
import { demandQuote, sourceFiles, textOf, tidy } from "./files.mjs";
import { demand, isText, itemsOf, objectsIn, output, readJson, settle, stop } from "./gate.mjs";

const fields = itemsOf(process.env.fields);
if (fields.length === 0) stop('Name the fields to extract, such as --var fields="supplier, date, total".');
if (process.argv[2] === "--fields") process.exit(0);

const files = sourceFiles();
const readable = new Set(files.filter((path) => textOf(path) !== undefined));
const records = new Map();
for (const record of objectsIn(readJson("records.json"), "records.json")) {
  const path = isText(record.file) ? tidy(record.file) : "";
  if (!demand(readable.has(path), `${JSON.stringify(record.file)} is not one of the readable documents.`)) continue;
  demand(!records.has(path), `${path} has two records.`);
  records.set(path, record);
  for (const field of fields) checkField(path, field, record.fields?.[field]);
}
for (const path of readable) demand(records.has(path), `${path} has no record.`);
settle();

function checkField(path, field, entry) {
  const place = `"${field}" of ${path}`;
  const { value, quote, reason } = entry ?? {};
  if (value === null) return demand(isText(reason), `${place} is null, and needs a "reason".`);
  if (!demand(isText(value) || Number.isFinite(value), `${place} needs a "value": text, a number or null.`)) return;
  if (!demandQuote(path, quote, place) || typeof value !== "number") return;
  // Much of the world writes 1.234,50 or 1 234,50.
  const continental = quote.replace(/(?<=\d)[.'\s](?=\d{3}\b)/g, "").replace(/(?<=\d),(?=\d)/g, ".");
  const stated = [...numbersIn(quote), ...numbersIn(continental)];
  demand(stated.includes(Math.abs(value)), `${place}: the quote does not have the number ${value}.`);
}

/** A spreadsheet would run text that starts like a formula. */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

function exceptionsOf(path) {
  const record = records.get(path);
  if (!record) return [`- \`${path}\` cannot be read as text, and was not processed.`];
  const gaps = fields.filter((field) => record.fields[field].value === null);
  const notes = gaps.map((field) => `- \`${path}\` has no ${field}: ${record.fields[field].reason}`);
  return isText(record.concern) ? [...notes, `- \`${path}\`: ${record.concern}`] : notes;
}

if (process.argv[2] === "--publish") {
  const rows = [...readable].map((path) => [path, ...fields.map((field) => records.get(path).fields[field].value)]);
  const table = [["file", ...fields], ...rows].map((row) => `${row.map(cell).join(",")}\r\n`);
  const exceptions = files.flatMap(exceptionsOf);
  writeFileSync(output("records.csv"), table.join(""));
  writeFileSync(output("exceptions.md"), `# Exceptions\n\n${exceptions.join("\n") || "None."}\n`);
  console.log(`Wrote ${rows.length} of ${files.length} documents to ${output("records.csv")}.`);
}
