import { posix } from "node:path";
import { folderOf, foldersAbove, isLitter, mayBeTest, testsAmong } from "../../workspace/existing-tests/test-files.js";
import { literal } from "./dot-text.js";
import { type Acceptance, type Plan, type Subtask, stepsOf } from "./plan.js";

const SCRIPT = /(?<![\w$./-])(\.\/)?\w[\w./-]*\.(sh|bash|[cm]?[jt]s|py|rb|pl)(?![\w./-])/g;
const NAMED_AS_CHECK = /(^|[\W_])(checks?|verify|tests?|specs?|smoke|acceptance|e2e)[\W_]/i;
const SOURCE_FOLDER = /(^|\/)(src|lib|bin)\//;

/** What was there before a plan. */
export interface EarlierWork {
  readonly finished: readonly Subtask[];
  /** Whether a file is in the workspace now. */
  readonly exists: (path: string) => boolean;
}

/**
 * A subtask's `protect`: the tests that exist when it starts, and the scripts that the plan's checks run, apart from
 * those that the plan lets it change. A script that neither the workspace nor an earlier step has is its own to write.
 */
export function protectAttribute(subtask: Subtask, plan: Plan, { finished, exists }: EarlierWork): string {
  const steps = stepsOf(plan.subtasks);
  const earlier = steps
    .slice(
      0,
      steps.findIndex((step) => step.includes(subtask)),
    )
    .flat();
  const written = new Set(
    earlier.flatMap(({ task, acceptance }) => [task, acceptance.command, ...acceptance.files].flatMap(checkScriptsIn)),
  );
  const scripts = [...finished, ...plan.subtasks, plan].flatMap(({ acceptance }) =>
    checkScriptsIn(acceptance?.command),
  );
  const guarded = [...new Set(scripts)].filter(
    (path) => (written.has(path) || exists(path)) && !isSurelyTest(path, exists),
  );
  const globs = [...guarded.map(globOf), ...subtask.changes_tests.map((path) => `!${globOf(path)}`)];
  return ["@all-tests", ...globs.map(literal)].join(", ");
}

/** A test that a subtask may change no longer holds it to anything, so a judge does. */
export function acceptanceOf({ acceptance, changes_tests }: Subtask): Acceptance {
  if (changes_tests.length === 0) return acceptance;
  const fair = `Any change to ${changes_tests.join(", ")} is one that the task calls for. No test is weakened, skipped or removed merely so that a check passes.`;
  return { ...acceptance, criteria: [acceptance.criteria, fair].filter(Boolean).join("\n") };
}

/** Scripts such as `check.sh`, which test the work though no test runner would know them by their names. */
function checkScriptsIn(text = ""): string[] {
  const paths = (text.replace(/\.(?=\s|$)/g, "").match(SCRIPT) ?? []).map((path) => posix.normalize(path));
  return paths.filter((path) => NAMED_AS_CHECK.test(path) && !SOURCE_FOLDER.test(path) && !path.startsWith("../"));
}

/** `@all-tests` guards such a file and lets it gain cases, which a glob for it would forbid. */
function isSurelyTest(path: string, exists: EarlierWork["exists"]): boolean {
  if (isLitter(path)) return false;
  const packages = foldersAbove(path).map((folder) => `${folder}__init__.py`);
  return testsAmong([path, ...packages.filter(exists)])(path) || (folderOf(path) === "" && mayBeTest(path));
}

/** The glob for this one path, and not for its namesakes in other folders. */
function globOf(path: string): string {
  return `/${posix.normalize(path).replace(/[\\()[\]|]/g, "\\$&")}`;
}
