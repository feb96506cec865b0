import { parseNumber } from "../../language/conditions/evaluate-condition.js";
import type { AttributeReader } from "../../language/graph/attribute-reader.js";
import { referencedFile } from "../../language/graph/file-references.js";
import type { Verification } from "../../language/graph/pipeline.js";
import { parseJsonSchema } from "./parse-json-schema.js";
import { MOST_VOTES } from "./settings.js";

/** Any of these makes a stage verified. */
export const checkAttributes = ["verify_command", "verify_files", "verify_schema", "verify_criteria"];

const COMMAND_TIMEOUT_MS = 10 * 60 * 1000;

/** What an LLM stage's work must pass, if it names any check. */
export function readVerification(read: AttributeReader): Verification | undefined {
  for (const name of checkAttributes) read.rejectIfEmptied(name, "it would pass any work");
  const verification: Verification = {
    command: read.command("verify_command"),
    commandAs: read.word("verify_as", ["author", "model"]) ?? "author",
    commandTimeoutMs: read.duration("verify_timeout") || COMMAND_TIMEOUT_MS,
    files: read.list("verify_files"),
    schema: readSchema(read),
    criteria: read.verbatim("verify_criteria"),
    votes: read.switchOr("verify_votes", `a whole number up to ${MOST_VOTES}`, (text) => {
      const votes = parseNumber(text);
      return votes !== undefined && Number.isInteger(votes) && votes >= 0 && votes <= MOST_VOTES ? votes : undefined;
    }),
    retries: read.count("verify_retries", 0),
    escalationModel: read.text("escalation_model"),
    onUnverified: read.word("on_unverified", ["fail", "ask"]) ?? "fail",
  };
  const { command, files, schema, criteria } = verification;
  return command || files.length > 0 || schema || criteria ? verification : undefined;
}

/** The confidence at which a human gate passes by itself, or `true` for the run's threshold. */
export function readAutoApproval(read: AttributeReader): number | true | undefined {
  const threshold = read.switchOr("auto_approve_confidence", "a number above 0 and at most 1", (text) => {
    const number = parseNumber(text);
    return number !== undefined && number > 0 && number <= 1 ? number : undefined;
  });
  return threshold || undefined;
}

function readSchema(read: AttributeReader): Verification["schema"] {
  const text = read.verbatim("verify_schema");
  // A file that could not be read has a rule of its own.
  if (text === undefined || (referencedFile(text) && !/\s/.test(text.trim()))) return undefined;
  const { schema, problem } = parseJsonSchema(text);
  const fix = 'Write a JSON Schema, with \\" for each quote, or put it in a file and write "@schema.json".';
  if (problem !== undefined) read.reject("verify_schema", `verify_schema ${problem}.`, fix);
  return schema;
}
