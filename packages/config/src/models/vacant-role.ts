import { modelRoles } from "@attractor/pipeline/internal/values";
import type { Settings } from "../sections/index.js";

/** Whether a name is that of a role with no model of its own, and so means the default model. */
export function isVacantRole(name: unknown, { roles }: Settings): boolean {
  return modelRoles.some((role) => role === name && roles[role] === undefined);
}
