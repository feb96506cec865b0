import { type Config, isVacantRole } from "@attractor/config";
import { type ResumeOptions, readRun } from "@attractor/pipeline";
import type { Store } from "@attractor/store";
import type { RunFlags } from "../flags/run-flags.js";
import { readSettings } from "../settings/read-settings.js";

/** The settings of the project that a stored run works in, wherever the command is typed. */
export function settingsOfRun(store: Store, reference: string, flags: RunFlags): Config {
  const { cwd, worktree } = readRun(store, reference);
  return readSettings({ workspace: worktree?.repository ?? cwd, flags });
}

/** The options that flags give, and no others, so that a resumed run keeps the rest. */
export function givenOptions(flags: RunFlags, { settings }: Config): ResumeOptions {
  const { provider, forceModel, autoApprove, sandbox, allowNetwork, memory, notify } = flags;
  const { allow, deny } = settings.permissions;
  return {
    ...{ provider, forceModel, autoApprove, sandbox, allowNetwork, memory, notify },
    model: isVacantRole(flags.model, settings) ? undefined : flags.model,
    // Rules that are given again replace the run's, so they bring the configured ones along.
    permissions: { mode: flags.permissions, allow: flags.allow && allow, deny: flags.deny && deny },
    answers: flags.answer,
    maxCostUsd: flags.maxCost,
    maxVisits: flags.maxVisits,
    maxTokensTotal: flags.maxTokensTotal,
    maxDurationMs: flags.maxDuration,
  };
}
