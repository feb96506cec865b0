// `@scripts:NAME` in `protect`: the scripts that the command in a variable names. A model that could edit one could pass any check.
import { lookUpVariable } from "./variables.js";

const ENTRY = /^(!?)@scripts:(\S+)$/;
/** A script's path, or any that begins with `./` where a command does. */
const SCRIPT = /(?<![\w$./-])[\w.][\w./-]*\.(sh|bash|[cm]?[jt]s|py|rb|pl)(?![\w./$-])|(?<=(^|[;&|(])\s*)\.\/[\w./-]+/gm;
/** These hold the code under test, or are not the project's. */
const OTHER_FOLDER = /^(\.\.|src|lib|node_modules)\//;
/** `@tests` guards such a file and lets it gain cases, which a glob for it would forbid. */
const TEST_FILE = /(^|\/)test_[^/]*\.py$|[._](test|spec)\.([cm]?[jt]s|py|rb)$/;

/** The entries with globs in place of each `@scripts:NAME`. One that names no variable stays, and is warned of as a glob that matches nothing. */
export function withScripts(entries: readonly string[], variables: ReadonlyMap<string, string>): string[] {
  return entries.flatMap((entry) => {
    const [, negation, name] = ENTRY.exec(entry) ?? [];
    const command = name && lookUpVariable(variables, name);
    return command === undefined ? entry : scriptsIn(command).map((path) => `${negation}/${path}`);
  });
}

function scriptsIn(command: string): string[] {
  const paths = (command.match(SCRIPT) ?? []).map((path) => path.replace(/^\.\//, ""));
  return [...new Set(paths)].filter((path) => !OTHER_FOLDER.test(path) && !TEST_FILE.test(path));
}
