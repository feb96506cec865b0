import type { PermissionOptions } from "@attractor/agent";
import type { ActiveStage } from "../active-stage.js";

export const APPROVAL_REMEDY = "\nResume at a terminal, with an --allow rule, or with --permissions full.";

/** A model may write its status file, and nothing else of Attractor's. */
export function permissionsFor({ run, folder }: ActiveStage): PermissionOptions {
  const { writable = [], protectedPaths = [], ...rest } = run.settings.permissions;
  return { ...rest, writable: [...writable, folder], protectedPaths: [...protectedPaths, run.store.home] };
}
