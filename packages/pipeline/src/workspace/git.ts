/** Runs git in a folder and gives its output, less its last line end. The repository's hooks do not run. */
export type Git = (folder: string, ...args: string[]) => Promise<string>;

/** Variables that would point git at another repository, as they do inside a git hook. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;

export function gitWith(variables: Readonly<Record<string, string | undefined>>): Git {
  const env = Object.fromEntries(Object.entries(variables).filter(([name]) => !REDIRECTING.test(name)));
  return async (folder, ...args) => {
    const { execa } = await import("execa");
    const safe = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"];
    const options = { cwd: folder, env, extendEnv: false, stdin: "ignore", reject: false, detached: true } as const;
    const { failed, stdout, stderr, shortMessage } = await execa("git", [...safe, ...args], options);
    if (failed) throw new Error(`git ${args[0]} failed in ${folder}: ${stderr?.trim() || shortMessage}`);
    return stdout;
  };
}

/** The output of a git command whose failure is an answer: there is no such thing. */
export function orNothing(output: Promise<string>): Promise<string | undefined> {
  return output.catch(() => undefined);
}
