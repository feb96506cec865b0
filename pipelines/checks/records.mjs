// Every document has one record, and every value has a quote from that document. Its argument names a step, at the end.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { figuresIn, inContinentalReading, numbersIn } from "./figures.mjs";
import { lineOfQuote, READABLE, textOf, textPath } from "./files.mjs";
import { demand, isText, itemsOf, output, readJson, readReply, settle, stop } from "./gate.mjs";
import { demandQuote, sourceFiles } from "./sources.mjs";

const fields = itemsOf(process.env.fields);
if (fields.length === 0) stop('Name the fields to extract, such as --var fields="supplier, date, total".');

const isReadable = (path) => textOf(path) !== undefined;

/** A document's own path may be too long for a file's name. */
const recordName = (path) => `records/${createHash("sha256").update(path).digest("hex").slice(0, 32)}.json`;

function list() {
  const documents = sourceFiles().filter(isReadable);
  console.log(JSON.stringify(documents.map((path) => ({ path, text: textPath(path) }))));
}

/** Checks the reply about one document, and keeps it for the table. */
function keep() {
  const path = process.env.document_path;
  const record = checked(path, JSON.parse(readReply()));
  settle();
  mkdirSync(output("records"), { recursive: true });
  writeFileSync(output(recordName(path)), JSON.stringify(record));
}

function checked(path, record) {
  for (const field of fields) checkField(path, field, record.fields?.[field]);
  return { file: path, concern: record.concern ?? null, fields: record.fields };
}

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

function exceptionsOf(path, record) {
  if (!record) return [`- \`${path}\` cannot be read as text, and was not processed. ${READABLE}`];
  const notes = fields.flatMap((field) => {
    const entry = record.fields[field];
    if (entry.value === null) return `- \`${path}\` has no ${field}: ${entry.reason}`;
    return isReworded(entry) ? `- \`${path}\`: its ${field} is in the model's words, and not in the quote.` : [];
  });
  return isText(record.concern) ? [...notes, `- \`${path}\`: ${record.concern}`] : notes;
}

/** Checks every record once more, against the documents as they are now, and writes the deliverables. */
function publish() {
  const files = sourceFiles();
  const records = new Map();
  for (const path of files.filter(isReadable)) {
    const name = recordName(path);
    if (demand(existsSync(output(name)), `${path} has no record.`)) records.set(path, checked(path, readJson(name)));
  }
  settle();
  const rows = [...records].map(([path, record]) => [path, ...fields.map((field) => record.fields[field].value)]);
  const table = [["file", ...fields], ...rows].map((row) => `${row.map(cell).join(",")}\r\n`);
  const exceptions = files.flatMap((path) => exceptionsOf(path, records.get(path)));
  writeFileSync(output("records.json"), `${JSON.stringify([...records.values()], null, 2)}\n`);
  writeFileSync(output("records.csv"), table.join(""));
  writeFileSync(output("exceptions.md"), `# Exceptions\n\n${exceptions.join("\n") || "None."}\n`);
  console.log(`Wrote ${rows.length} of ${files.length} documents to ${output("records.csv")}.`);
}

const steps = { fields: () => undefined, list, keep, publish };
steps[process.argv[2]]();
