import { isAbsolute } from "node:path";
import type { ExecResult, ExecutionEnvironment } from "@attractor/agent";
import { isInside, programsNamedBy } from "@attractor/agent/internal";
import type { StageContext } from "../context/stage-context.js";
import { admitCommand } from "../verification/models-command.js";
import { type Plan, type Subtask, stepsOf } from "./plan.js";

/** A missing program shows at once. A command that is still running after this long can run. */
const TRIAL_MS = 5000;
const LOOKUP_MS = 30_000;
const PRINT_UNKNOWN = 'while IFS= read -r name; do command -v -- "$name" >/dev/null || printf "%s\\n" "$name"; done';

/** How shells, `env` and `make` say that a program is not there. One with a path may be a subtask's to write. */
const NOT_FOUND = [
  /^\S*sh: (?:line )?(?:\d+: )?([\w.+-]+): (?:command )?not found$/gm,
  /^(?:\S*env|make\S*): ['‘]?([\w.+-]+)['’]?: (?:No such file or directory|Command not found)$/gm,
];
/** Any other module may be one that a subtask writes. */
const NO_PYTHON_TOOL = /^\S*python[\d.]*: No module named (pytest|mypy|ruff|flake8|pylint|black|coverage|tox|nox)$/gm;
/** How `npx` says, when told to stay offline, that it would have to download a package. */
const NO_NPM_PACKAGE = /request to \S+\/([^\s/]+) failed: cache mode is 'only-if-cached'/g;

type Checked = Pick<Subtask, "id" | "installs"> & Pick<Plan, "acceptance">;

/** Why a command can never pass as it stands, or the programs that it lacks. */
type Trial = { readonly problem: string } | { readonly missing: readonly string[] };

/**
 * Finds the checks that no work on the files could pass, in sentences for the planner. A check that merely fails is
 * fine: its work is not done yet.
 */
export async function tryChecks(stage: StageContext, { subtasks, acceptance }: Plan): Promise<string[]> {
  const wholeGoal: Checked = { id: "the whole goal", acceptance, installs: [] };
  const installed = new Set<string>();
  const problems: string[] = [];
  for (const step of [...stepsOf(subtasks), [wholeGoal]]) {
    for (const { id, acceptance: checks, installs } of step) {
      const command = checks?.command;
      if (!command) continue;
      const trial = await stage.remember(`trial:${command}`, () => tryCommand(stage, command));
      if ("problem" in trial) problems.push(`The command for ${id} ${trial.problem}`);
      const missing = "missing" in trial ? trial.missing : [];
      for (const program of missing.filter((name) => !installed.has(name) && !installs.includes(name)))
        problems.push(
          `The command for ${id} cannot run, as ${program} is not installed. Check with a program that is. Or, if that subtask or an earlier one installs or replaces ${program}, name it in that one's "installs".`,
        );
    }
    for (const program of step.flatMap(({ installs }) => installs)) installed.add(program);
  }
  return problems;
}

/**
 * Nobody has approved the command yet. So it is run only where the run's permissions let it run unasked, and in a
 * sandbox where it can change nothing. Anywhere else it is only read.
 */
async function tryCommand(stage: StageContext, command: string): Promise<Trial> {
  const { signal } = stage;
  const admitted = await admitCommand(stage, command);
  if (admitted.verdict === "denied") return { problem: `may not run. ${admitted.reason}` };
  const environment = await stage.shells.forModel({ readOnly: true });
  try {
    const syntax = await environment.execCommand("bash -O extglob -n", {
      stdin: command,
      timeoutMs: LOOKUP_MS,
      signal,
    });
    if (syntax.exitCode === 2) return { problem: `is not valid bash: ${syntax.stderr.trim()}` };
    const programs = await programsNamedBy(command);
    if (!programs) return { missing: [] };
    const missing = await unknownPrograms(environment, programs, signal);
    if (missing.length > 0 || admitted.verdict !== "allowed" || !environment.sandboxed) return { missing };
    // Without this, `npx` would go on trying the network until the trial's time was up.
    const env = /\bnpx\b/.test(command) ? { npm_config_offline: "true" } : undefined;
    return { missing: programsNotFound(await environment.execCommand(command, { timeoutMs: TRIAL_MS, env, signal })) };
  } finally {
    await environment.cleanup();
    // A trial that was cut short has shown nothing, and must not be remembered.
    signal.throwIfAborted();
  }
}

/** This also finds a program that the command would reach only once the work is done. */
async function unknownPrograms(
  environment: ExecutionEnvironment,
  programs: readonly string[],
  signal: AbortSignal,
): Promise<string[]> {
  const isInstalledOne = (name: string): boolean =>
    isAbsolute(name) ? !isInside(name, environment.workingDirectory) && !name.startsWith("/tmp/") : !name.includes("/");
  const stdin = programs
    .filter(isInstalledOne)
    .map((name) => `${name}\n`)
    .join("");
  const { stdout } = await environment.execCommand(PRINT_UNKNOWN, { stdin, timeoutMs: LOOKUP_MS, signal });
  return stdout.split("\n").filter(Boolean);
}

/** The programs that a command's scripts lack, such as the runner behind `npm test`. */
function programsNotFound({ exitCode, stderr }: ExecResult): string[] {
  const endedForThat = exitCode === 127 || /^make.* Error 127$/m.test(stderr);
  const matches = (endedForThat ? NOT_FOUND : [NO_PYTHON_TOOL, NO_NPM_PACKAGE]).flatMap((pattern) => [
    ...stderr.matchAll(pattern),
  ]);
  return exitCode === 0 ? [] : [...new Set(matches.flatMap(([, name]) => name?.replace(/%2f/i, "/") ?? []))];
}
