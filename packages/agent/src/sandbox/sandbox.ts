import type { LocalEnvironmentOptions } from "../local/local-environment.js";
import type { ToolCaches } from "./tool-caches.js";

/** The kinds of sandbox. `auto` is `os` where that works, and none elsewhere. */
export const sandboxKinds = ["auto", "os", "docker", "off"] as const;

/** `os` is bubblewrap on Linux and Seatbelt on macOS. */
export type SandboxKind = (typeof sandboxKinds)[number];

/** Whether a sandbox can start here, and if not, what to do about it. */
export type SandboxProbe = { available: true } | { available: false; reason: string; remedy: string };

/** Bounds on what commands may use. Docker has defaults for all three; the OS sandbox has none. */
export interface SandboxLimits {
  /** For the container under Docker. Under bubblewrap, for what each process reserves. macOS cannot enforce it. */
  memoryMb?: number;
  processes?: number;
  /** Docker only. */
  cpus?: number;
}

/** Where tools run, and how commands are confined. */
export interface EnvironmentOptions extends LocalEnvironmentOptions {
  /** `auto` by default. */
  sandbox?: SandboxKind;
  /** Gives commands the whole network, with no proxy. */
  allowNetwork?: boolean;
  /** What commands may reach otherwise: names, `*.` wildcards, `host:port` and the word `registries`. None by default. */
  allowDomains?: readonly string[];
  /** @internal Says how to get domains allowed. By default it tells a model to ask. */
  domainRemedy?: (domains: string[]) => string;
  /** Attractor's home, which is hidden as credential folders are. */
  home?: string;
  /** More paths to hide. */
  hidden?: readonly string[];
  /** Folders besides the workspace that commands may write, even within a hidden one. */
  writable?: readonly string[];
  /** Folders that commands may read although they lie in /tmp or a hidden folder, or outside the container. */
  readable?: readonly string[];
  /** @internal Leaves commands nothing to write but their private temporary folder. It needs a sandbox. */
  readOnly?: boolean;
  /** @internal Stand-ins for the user's caches that it shares with other sandboxes. The caller removes them. */
  caches?: ToolCaches;
  limits?: SandboxLimits;
  /** The Docker image, which needs bash and setsid. By default one with Node, Python and pytest is built. */
  image?: string;
  /** Told why `auto` is going without a sandbox. */
  onNoSandbox?: (why: { reason: string; remedy: string }) => void;
}

/** The sandbox itself failed, as opposed to a command in it. */
export class SandboxError extends Error {
  override readonly name = "SandboxError";
  readonly remedy: string;

  constructor(reason: string, remedy: string) {
    super(`${reason} ${remedy}`);
    this.remedy = remedy;
  }
}
