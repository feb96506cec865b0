// How a check reads a deliverable and reports on it. What it prints goes back to the stage that has to mend it.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A stage is shown the last 4000 characters. */
const ROOM = 3800;
const problems = new Set();

/** The path of a deliverable. */
export const output = (name) => join(process.env.out, name);

export const isText = (value) => typeof value === "string" && value.trim() !== "";

/** The items of an input such as "a, b". */
export const itemsOf = (input) => input.split(",").flatMap((item) => item.trim() || []);

/** Notes a problem unless the condition holds, and says whether it does. */
export function demand(condition, problem) {
  if (!condition) problems.add(problem);
  return Boolean(condition);
}

export function demandTexts(object, fields, place) {
  for (const field of fields) demand(isText(object[field]), `${place} needs "${field}", as text.`);
}

/** The objects in a list that must have at least `least` of them. */
export function objectsIn(list, place, least = 1) {
  const isList = Array.isArray(list) && list.every((item) => typeof item === "object" && item !== null);
  if (!demand(isList, `${place} must be a list of objects.`)) return [];
  demand(list.length >= least, `${place} has ${list.length} entries, and needs at least ${least}.`);
  return list;
}

/** Objects by their ids, which must be unique and look like `${prefix}1`. */
export function byId(objects, prefix, place) {
  const found = new Map();
  for (const object of objects) {
    const { id } = object;
    demand(new RegExp(`^${prefix}\\d+$`).test(id), `${place}: the id ${JSON.stringify(id)} must look like ${prefix}1.`);
    demand(!found.has(id), `${place}: the id ${id} is used twice.`);
    found.set(id, object);
  }
  return found;
}

export function readOutput(name) {
  if (!existsSync(output(name))) stop(`${output(name)} does not exist.`);
  return readFileSync(output(name), "utf8").replace(/^\uFEFF/, "");
}

export function readJson(name) {
  try {
    return JSON.parse(readOutput(name)) ?? {};
  } catch (error) {
    return stop(`${output(name)} is not valid JSON: ${error.message}`);
  }
}

export const readReply = () => readFileSync(join(process.env.ATTRACTOR_STAGE_DIR, "response.md"), "utf8");

/** Keeps the reply of a stage that cannot write as a deliverable. */
export function keepReply(name) {
  writeFileSync(output(name), `${readReply()}\n`);
}

/** Fails with the problems so far, if there are any. */
export function settle() {
  if (problems.size === 0) return;
  const shown = [];
  for (const problem of problems) {
    if (shown.length > 0 && [...shown, problem].join("\n").length > ROOM) break;
    shown.push(problem);
  }
  const more = problems.size - shown.length;
  console.error([...shown, ...(more > 0 ? [`And ${more} more.`] : [])].join("\n"));
  process.exit(1);
}

/** Fails at once, with this problem first. */
export function stop(problem) {
  console.error(problem);
  settle();
  process.exit(1);
}
