/** How to start a coding agent that speaks the Agent Client Protocol on its standard streams, and what it needs. */
export interface AgentDefinition {
  /** A path, or a name on the `PATH`. */
  readonly command: string;
  readonly args?: readonly string[];
  /** Variables that it gets besides the run's. */
  readonly env?: Readonly<Record<string, string>>;
  /** The variables that may hold its own API key. It gets no other secret. */
  readonly keyVariables?: readonly string[];
  /** Its provider's domains, which it may reach from the sandbox. */
  readonly domains?: readonly string[];
  /** Where it keeps its login and sessions, and so may write. `~` is the user's home folder. */
  readonly stateFolders?: readonly string[];
  /** It asks before each command and edit, so the run's rules can bind it. False unless said. */
  readonly asksPermission?: boolean;
  /** How long one turn may take, unless its stage has a `timeout`. By default an hour. */
  readonly turnTimeoutMs?: number;
  /** How many calls one turn may make, unless its stage has `max_turns`. By default 500. */
  readonly maxToolCalls?: number;
  /** The id of the session mode to work in, if that is not the agent's default. */
  readonly mode?: string;
  /** The provider of its models, by which the catalog prices its tokens. */
  readonly provider?: string;
  /** The flag that names its model, for an agent whose sessions have no option for that. */
  readonly modelFlag?: string;
  /** The command that installs it. */
  readonly install?: string;
  /** The command that logs in to it. */
  readonly login?: string;
}
