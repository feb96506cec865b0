// The material that may be quoted. `protect` does not see what git ignores, so it is also compared with the start.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { filesIn, folderOf, lineOfQuote, textOf } from "./files.mjs";
import { demand, isText, settle } from "./gate.mjs";

/** It lies in the folder of the stage `prepare`, which that stage can write even when it is confined, and no other can. */
const SEAL = "sources.json";
const SHORTEST_QUOTE = 3;

/** Hidden files, dependencies and other pipelines' deliverables are no sources. */
export function findSources() {
  const skips = (name) => name.startsWith(".") || name === "node_modules" || name === "deliverables";
  return filesIn(folderOf("sources"), skips).filter((path) => existsSync(path) && statSync(path).isFile());
}

const prints = new Map();

function fingerprint(path) {
  if (!prints.has(path))
    prints.set(
      path,
      createHash("sha256")
        .update(textOf(path) ?? "")
        .digest("hex"),
    );
  return prints.get(path);
}

export function sealSources(paths) {
  writeFileSync(
    join(process.env.ATTRACTOR_STAGE_DIR, SEAL),
    JSON.stringify(paths.map((path) => [path, fingerprint(path)])),
  );
}

/** A fork, or a worker on Temporal, has no seal. */
function readSeal() {
  const stage = join(process.env.ATTRACTOR_SCRIPTS, "../prepare");
  const attempts = existsSync(stage) ? readdirSync(stage) : [];
  const path = attempts.map((attempt) => join(stage, attempt, SEAL)).findLast((each) => existsSync(each));
  return path ? new Map(JSON.parse(readFileSync(path, "utf8"))) : undefined;
}

const sealed = readSeal();

/** The sources that the run began with, all of which must still be there. */
export function sourceFiles() {
  const paths = sealed ? [...sealed.keys()] : findSources();
  for (const path of paths) demand(existsSync(path), `The source ${path} was removed during the run.`);
  settle();
  return paths;
}

/** Demands that a quote stands in a source, and gives its line. */
export function demandQuote(path, quote, place) {
  const isQuote = isText(quote) && quote.trim().length >= SHORTEST_QUOTE;
  if (!demand(isQuote, `${place} needs a "quote" of ${SHORTEST_QUOTE} characters or more.`)) return undefined;
  demand(
    !sealed || sealed.get(path) === fingerprint(path),
    `${path} was changed during the run, and cannot be quoted.`,
  );
  const line = lineOfQuote(textOf(path) ?? "", quote);
  demand(line, `${place}: ${path} does not say ${JSON.stringify(quote)}. Copy one passage exactly, with no gaps.`);
  return line;
}
