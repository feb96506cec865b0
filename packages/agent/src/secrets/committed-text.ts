import { spawnSync } from "node:child_process";
import { withoutRepositoryVariables } from "../git/git.js";
import { hasSecretName, ISSUED_TOKEN_FOR_GREP } from "./recognize.js";

const GIT_TIMEOUT_MS = 5000;

/**
 * What one commit has in files that are no secret ones. That is the project's own text, as a test's fake token is. The
 * commit is from before a model began to work, or the model would unmask a secret by committing it.
 */
export class CommittedText {
  readonly commit: string;
  readonly #workspace: string;
  #tokens: Set<string> | undefined;

  constructor(workspace: string, commit: string) {
    this.#workspace = workspace;
    this.commit = commit;
  }

  /** Those of the values that it has. */
  among(values: readonly string[]): Set<string> {
    return this.#grep("--fixed-strings", values);
  }

  /** Whether it has a token of a well-known issuer. One search finds them all, however many are asked about. */
  hasToken(token: string): boolean {
    this.#tokens ??= this.#grep("--extended-regexp", [ISSUED_TOKEN_FOR_GREP]);
    return this.#tokens.has(token);
  }

  #grep(syntax: string, patterns: readonly string[]): Set<string> {
    const found = git(this.#workspace, ["grep", syntax, "-Ioz", "--no-color", "-f-", this.commit, "--"], patterns);
    const hits = found.split("\n").map((line) => line.slice(this.commit.length + 1).split("\0"));
    return new Set(hits.flatMap((fields) => (hasSecretName(fields[0] ?? "") ? [] : fields.slice(-1))));
  }
}

/** The id of the commit that a workspace has checked out, if it is in a repository that has one. */
export function headCommit(workspace: string): string | undefined {
  return git(workspace, ["rev-parse", "--quiet", "--verify", "HEAD"]).trim() || undefined;
}

/** Where git fails, nothing is found, and so more is masked. */
function git(cwd: string, args: readonly string[], lines: readonly string[] = []): string {
  const { stdout } = spawnSync("git", ["-c", "core.fsmonitor=false", ...args], {
    cwd,
    env: withoutRepositoryVariables(process.env),
    input: lines.join("\n"),
    encoding: "utf8",
    timeout: GIT_TIMEOUT_MS,
  });
  return stdout ?? "";
}
