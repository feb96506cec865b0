// Every document has one record, and every value has a quote from that document. With --publish, it writes the table.
import { writeFileSync } from "node:fs";
import { figuresIn, inContinentalReading, numbersIn } from "./figures.mjs";
import { lineOfQuote, pathFinder, READABLE, textOf } from "./files.mjs";
import { demand, isText, itemsOf, objectsIn, output, readJson, settle, stop } from "./gate.mjs";
import { demandQuote, sourceFiles } from "./sources.mjs";

const fields = itemsOf(process.env.fields);
if (fields.length === 0) stop('Name the fields to extract, such as --var fields="supplier, date, total".');
if (process.argv[2] === "--fields") process.exit(0);

const files = sourceFiles();
const readable = new Set(files.filter((path) => textOf(path) !== undefined));
const findDocument = pathFinder(readable);
const records = new Map();
for (const record of objectsIn(readJson("records.json"), "records.json")) {
  const path = findDocument(record.file);
  if (!demand(path, `${JSON.stringify(record.file)} is not one of the readable documents.`)) continue;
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
  if (!demandQuote(path, quote, place) || isQuoted(entry)) return;
  const stated = [...numbersIn(quote), ...numbersIn(inContinentalReading(quote))];
  const [, year, , day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(value) ?? [];
  if (year) {
    const parts = (quote.match(/\d+/g) ?? []).map(Number);
    const isStated =
      parts.includes(Number(day)) && parts.some((part) => [year, year.slice(2)].map(Number).includes(part));
    return demand(
      isStated || quote.includes(value.replaceAll("-", "")),
      `${place}: the quote does not have the date ${value}.`,
    );
  }
  const numbers = typeof value === "number" ? [Math.abs(value)] : figuresIn(value).map((figure) => figure.value);
  for (const number of numbers)
    demand(stated.includes(number), `${place}: the quote does not have the number ${number}.`);
}

function isQuoted({ value, quote }) {
  return isText(value) && lineOfQuote(quote.toLowerCase(), value.toLowerCase()) !== undefined;
}

/** Words that no program can hold to their quote, such as a summary or a category. */
function isReworded(entry) {
  return /\p{L}/u.test(isText(entry.value) ? entry.value : "") && !isQuoted(entry);
}

/** A spreadsheet would run text that starts like a formula. */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

function exceptionsOf(path) {
  const record = records.get(path);
  if (!record) return [`- \`${path}\` cannot be read as text, and was not processed. ${READABLE}`];
  const notes = fields.flatMap((field) => {
    const entry = record.fields[field];
    if (entry.value === null) return `- \`${path}\` has no ${field}: ${entry.reason}`;
    return isReworded(entry) ? `- \`${path}\`: its ${field} is in the model's words, and not in the quote.` : [];
  });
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
