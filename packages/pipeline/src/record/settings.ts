import { join, relative } from "node:path";
import type { EnvironmentOptions, PermissionOptions, SandboxKind } from "@attractor/agent";
import type { ModelReference } from "@attractor/llm";
import type { Bounds } from "../language/graph/pipeline.js";
import type { Prompts } from "../stages/prompts/prompts.js";
import type { VerificationSettings } from "../stages/verification/settings.js";

/** A git worktree that a run works in, so that the user's checkout is left alone. */
export interface Worktree {
  readonly directory: string;
  readonly branch: string;
  /** The top of the user's checkout, and the commit that the branch began at. */
  readonly repository: string;
  readonly base: string;
}

/** Where a run on Temporal is kept. */
export interface RunRemote {
  /** The Temporal server, as it was given when the run started. */
  readonly address: string;
  /** The git remote, without credentials, and the branch on it that holds the run's work. */
  readonly url: string;
  readonly branch: string;
  /** The workspace's path from the top of the repository. */
  readonly folder: string;
}

/** The finer settings of the sandbox in which models' commands run. */
export type SandboxSettings = Pick<EnvironmentOptions, "writable" | "readable" | "hidden" | "limits" | "image">;

/** The choices that a run keeps when it is resumed. They are journaled, so they hold no secret. */
export interface RunSettings {
  readonly goal?: string;
  /** For a child run, its parent's goal, which it takes if it has none. */
  readonly defaultGoal?: string;
  readonly variables: Readonly<Record<string, string>>;
  readonly model?: string;
  readonly provider?: string;
  readonly forceModel?: string;
  readonly roles?: Readonly<Record<string, string | undefined>>;
  /** The models that were chosen for want of a name, by the provider that was asked for, or "" for any. */
  readonly chosenModels?: Readonly<Record<string, ModelReference>>;
  readonly systemPrompt?: string;
  readonly instructions?: string;
  readonly defaultCommandTimeoutMs?: number;
  /** Those that replace shipped ones. */
  readonly prompts?: Prompts;
  readonly verification?: Partial<VerificationSettings>;
  /** The workspace, as a real path. */
  readonly cwd: string;
  /** Whose memory it uses, also in a worktree, a branch's copy or a fork's folder. */
  readonly project?: string;
  /** Goes over the graph's `memory`. */
  readonly memory?: boolean;
  readonly memoryTokens?: number;
  readonly runDir: string;
  readonly simulate: boolean;
  readonly autoApprove: boolean;
  readonly bounds: Bounds;
  readonly defaultBounds?: Bounds;
  readonly permissions: PermissionOptions;
  readonly sandbox: SandboxKind;
  readonly sandboxSettings?: SandboxSettings;
  readonly allowNetwork: boolean;
  readonly snapshots: boolean;
  readonly notify?: string;
  readonly worktree?: Worktree;
  readonly remote?: RunRemote;
}

/** The folder that a run was started in, which for a run in a worktree is in the user's checkout. */
export function startingFolder({ cwd, worktree }: Pick<RunSettings, "cwd" | "worktree">): string {
  return worktree ? join(worktree.repository, relative(worktree.directory, cwd)) : cwd;
}
