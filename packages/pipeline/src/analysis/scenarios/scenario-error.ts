/** Where in a scenario something stands: its keys and list positions, outermost first. */
export type KeyPath = readonly PropertyKey[];

/** A mistake in a scenario. */
export interface Problem {
  readonly at: KeyPath;
  readonly message: string;
}

/** A scenario cannot be run as it is written. For a file, each line of the message starts with `FILE:LINE`. */
export class ScenarioError extends Error {
  override readonly name = "ScenarioError";
}
