import { REGISTRIES } from "../environment/domains.js";
import type { ExecutionEnvironment } from "../environment/execution-environment.js";
import { headOf } from "../text/excerpt.js";

/**
 * It takes no lock, and counts in awk so that a huge status is never held. Nobody has approved it, so it must start no
 * command that a repository names: a file monitor, a filter, or a fetch. A clone can bring those in a bare repository
 * among its files.
 */
const GIT_STATE = `
git() { GIT_ALLOW_PROTOCOL=none command git -c safe.bareRepository=explicit -c core.fsmonitor=false "$@"; }
branch=$(git branch --show-current) || exit
echo "\${branch:-(detached)}"
if git config --show-scope --get-regexp '^filter[.]' | grep -Eq '^(local|worktree)'; then echo unknown; else
  git --no-optional-locks status --porcelain --ignore-submodules=dirty |
    awk '/^[?]/ { new++; next } { changed++ } END { printf "%d changed, %d untracked\\n", changed, new }'
fi
git log --no-show-signature --format='%h %s' -5`;

const GIT_TIMEOUT_MS = 5000;
const MAX_LINE_LENGTH = 120;

interface EnvironmentFacts {
  readonly environment: ExecutionEnvironment;
  readonly inRepository: boolean;
  readonly model: string;
  readonly signal: AbortSignal;
}

/** The block that tells the model where it is. It describes the session's start and is never refreshed. */
export async function describeEnvironment(facts: EnvironmentFacts): Promise<string> {
  const { environment, inRepository, model, signal } = facts;
  return [
    "<environment>",
    `Working directory: ${environment.workingDirectory}`,
    `Is git repository: ${inRepository}`,
    ...(inRepository ? await describeGit(environment, signal) : []),
    `Platform: ${environment.platform}`,
    `OS version: ${environment.osVersion}`,
    ...(environment.sandboxed
      ? [`Commands run in a sandbox, which denies writes elsewhere. ${describeNetwork(environment)}`]
      : []),
    `Today's date: ${localDate()}`,
    `Model: ${model}`,
    "</environment>",
  ].join("\n");
}

/** What a sandbox lets commands reach, and how to get more. */
export function describeNetwork({ network }: ExecutionEnvironment): string {
  if (network === undefined) return "They can reach the network.";
  if (network === "none") return "They have no network.";
  const named = network.allowDomains.map((entry) =>
    entry === REGISTRIES ? "the package registries that the user's tools are set to use" : entry,
  );
  const reach =
    named.length === 0
      ? "They have no network, beyond a loopback of their own."
      : `Of the network they can reach only ${named.join(", ")}, through a proxy that is already set.`;
  return `${reach} If the task needs another host, name it in the shell tool's allow_domains, and the user is asked.`;
}

async function describeGit(environment: ExecutionEnvironment, signal: AbortSignal): Promise<string[]> {
  // Without git, or in an environment that runs no commands, the model does without this orientation.
  const result = await environment
    .execCommand(GIT_STATE, { timeoutMs: GIT_TIMEOUT_MS, signal, offline: true })
    .catch(() => undefined);
  const [branch, status, ...commits] = result?.stdout.trimEnd().split("\n") ?? [];
  if (!branch || status === undefined) return [];
  return [
    `Git branch: ${branch}`,
    `Git status at the start: ${status}`,
    ...(commits.length > 0 ? ["Recent commits:", ...commits.map((line) => `  ${headOf(line, MAX_LINE_LENGTH)}`)] : []),
  ];
}

function localDate(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
