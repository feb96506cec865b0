import { existsSync } from "node:fs";
import type { ExecResult } from "@attractor/agent";
import { WRITE_ERROR } from "@attractor/agent/internal";
import { variablesRead } from "@attractor/agent/internal/shell";
import { listPaths } from "../../record/list-paths.js";

/** What a confined command was kept from. */
export interface Withheld {
  /** The names of the variables that it would have had outside the sandbox. */
  readonly variables: readonly string[];
  readonly userHome: string;
  /** A model wrote the pipeline, so that no attribute would help. */
  readonly isFinal: boolean;
}

/** Errors come at the end. Further up, such words are more likely the text of a file. */
const TAIL_LENGTH = 4000;
const NOT_FOUND = /no such file|ENOENT|(can't|cannot|could not|unable to) (open|access|find|read|connect)|not found/i;
const ABSOLUTE_PATH = /(?<![\w.])~?(?:\/[\w.@+-]+)+/g;
/** The script allows for its being empty, with a default or an alternative. */
const OPTIONAL_VARIABLE = /(?<=\$\{)\w+(?=:?[-=+])/g;
/** Of the notes of a sandbox, those about the network. The others are worded for a model. */
const ABOUT_NETWORK = /allow_domains=|--allow-(domain|network)|could not be reached|does not lead out/;

/** The sentence with which a sandbox ends its note on hosts that it refused to a node's command. */
export function remedyForHosts(hosts: readonly string[]): string {
  return `Give the node allow_domains="${hosts.join(",")}".`;
}

/** Sentences for a confined command that seems to have failed for want of something, naming the attribute that gives it. */
export function explainConfinement(script: string, result: ExecResult, withheld: Withheld): string[] {
  if (result.exitCode === 0 && !result.timedOut) return [];
  const output = `${result.stdout.slice(-TAIL_LENGTH)}\n${result.stderr.slice(-TAIL_LENGTH)}`;
  const words = new Set(`${script}\n${output}`.match(/\w+/g));
  const variables = withheld.variables.filter((name) => words.has(name));
  const hidden = hiddenPaths(output, withheld.userHome);
  const hints = [
    ...(result.notes ?? []).filter((note) => ABOUT_NETWORK.test(note)),
    variables.length > 0 && `It ${ranWithout(variables)}`,
    WRITE_ERROR.test(output) &&
      "It ran confined, and may write only in the workspace, $ATTRACTOR_STAGE_DIR and $TMPDIR, and not git's hooks " +
        "or configuration. To run it as you, give the node sandbox=off.",
    hidden.length > 0 &&
      `It ran confined, where ${listPaths(hidden)} is hidden. To run it as you, give the node sandbox=off.`,
  ].flatMap((hint) => hint || []);
  if (hints.length === 0) return [];
  // The output that these are read from may be a model's own, written to have more opened.
  const caution = withheld.isFinal
    ? "That works only in a pipeline that you start yourself: this one came from a model."
    : "Whatever you open is open to any code of a model's that the command runs.";
  return [...hints, caution];
}

/** A warning for a command that passed although a variable that it reads was empty, as in `curl -u "me:$TOKEN"`. */
export function warningOfEmpty(script: string, result: ExecResult, withheld: Withheld): string | undefined {
  const named = withheld.variables.filter((name) => script.includes(name));
  if (result.exitCode !== 0 || withheld.isFinal || named.length === 0) return undefined;
  const uses = variablesRead(script, {});
  const optional = new Set(script.match(OPTIONAL_VARIABLE));
  const empty = named.filter((name) => uses.get(name)?.assigned === false && !optional.has(name));
  return empty.length > 0 ? `Its command passed, but ${ranWithout(empty)}` : undefined;
}

function ranWithout(variables: readonly string[]): string {
  return `ran confined, without ${listPaths(variables)}. Give the node secrets="${variables.join(",")}".`;
}

/** The paths that a command could not find, although they are there. */
function hiddenPaths(output: string, userHome: string): string[] {
  const complaints = output.split("\n").flatMap((line) => {
    // A program's own path stands before the first colon, and a stack's paths on other lines.
    const paths = NOT_FOUND.test(line) ? line.replace(/^\S*: (?=.*\/)/, "").match(ABSOLUTE_PATH) : null;
    return paths?.slice(-1) ?? [];
  });
  return [...new Set(complaints)].filter((path) => existsSync(path.replace(/^~/, () => userHome)));
}
