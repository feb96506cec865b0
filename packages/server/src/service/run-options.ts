import type { GoalOptions, ResumeOptions, RunEvent, RunOptions, RunReport } from "@attractor/pipeline";
import type { ResumeRequest } from "../api/requests.js";
import { confinementOf } from "./confinement.js";
import type { Roots } from "./roots.js";
import { servicesOf } from "./service-options.js";

/** Puts together what the host gives for a workspace, what a request asks for, and the limit on both. */
export class OptionsForRuns {
  constructor(
    private readonly roots: Roots,
    private readonly configured: (workspace: string) => GoalOptions,
    private readonly listener: (event: RunEvent) => void,
  ) {}

  /** The host's options for the first root. */
  get own(): RunOptions {
    return this.configured(this.roots.first);
  }

  forNew(workspace: string, request: ResumeRequest): GoalOptions {
    const options = this.configured(workspace);
    // The host's provider belongs to the host's model.
    const provider = request.model || request.forceModel ? undefined : options.provider;
    return { ...options, provider, ...this.#given(options, options.permissions, request) };
  }

  forStored(run: RunReport, request: ResumeRequest = {}): ResumeOptions {
    const options = this.configured(this.roots.workspaceOf(run));
    return { ...servicesOf(options), ...this.#given(options, run.permissions, request) };
  }

  #given({ onEvent }: RunOptions, local: RunOptions["permissions"], request: ResumeRequest): ResumeOptions {
    return {
      ...Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined)),
      ...confinementOf(this.own, local, request.permissions),
      onEvent: (event) => {
        this.listener(event);
        onEvent?.(event);
      },
    };
  }
}
