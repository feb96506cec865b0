import type { PermissionMode, PermissionOptions } from "@attractor/agent";
import { permissionModes } from "@attractor/agent/internal";
import type { ResumeOptions } from "@attractor/pipeline";
import { ServiceError } from "./service-error.js";

type Given = ResumeOptions["permissions"];

/** The options that say what a run's models may do. */
type Confinement = Pick<ResumeOptions, "permissions" | "sandbox" | "sandboxSettings" | "allowNetwork" | "allowDomains">;

/**
 * The server's own confinement, which nothing loosens. A workspace's settings, or those that a stored run had, can make
 * it stricter, and a request can choose any mode up to the server's.
 */
export function confinementOf(server: ResumeOptions, local: Given, requested?: PermissionMode): Confinement {
  const [own, other] = [inFull(server.permissions, "auto"), inFull(local, "full")];
  if (requested && isFreer(requested, own.mode)) {
    throw new ServiceError(
      "forbidden",
      `The server runs with permissions ${own.mode}, and a request cannot raise them to ${requested}.`,
    );
  }
  const ownUnlessStricter = isFreer(own.mode, other.mode) ? other.mode : own.mode;
  return {
    permissions: {
      mode: requested ?? ownUnlessStricter,
      allow: own.allow,
      writable: own.writable,
      deny: [...new Set([...own.deny, ...other.deny])],
      protectedPaths: [...new Set([...own.protectedPaths, ...other.protectedPaths])],
    },
    sandbox: server.sandbox ?? "auto",
    sandboxSettings: server.sandboxSettings ?? {},
    allowNetwork: server.allowNetwork ?? false,
    allowDomains: server.allowDomains ?? [],
  };
}

export function modeOf({ permissions }: ResumeOptions): PermissionMode {
  return inFull(permissions, "auto").mode;
}

function inFull(given: Given, defaultMode: PermissionMode): Required<PermissionOptions> {
  const options: Partial<PermissionOptions> = typeof given === "string" ? { mode: given } : { ...given };
  const { mode = defaultMode, allow = [], deny = [], writable = [], protectedPaths = [] } = options;
  return { mode, allow, deny, writable, protectedPaths };
}

function isFreer(mode: PermissionMode, than: PermissionMode): boolean {
  return permissionModes.indexOf(mode) > permissionModes.indexOf(than);
}
