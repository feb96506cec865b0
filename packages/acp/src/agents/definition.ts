/** How to start a coding agent that speaks the Agent Client Protocol on its standard streams, and what it needs. */
export interface AgentDefinition {
  /** A path, or a name on the `PATH`. */
  readonly command: string;
  readonly args?: readonly string[];
  /** Variables that it gets besides the run's. */
  readonly env?: Readonly<Record<string, string>>;
  /** Settings for variables that hold a JSON object. Keys that the user has set there go before these. */
  readonly jsonDefaults?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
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
  /** What its maker calls it. */
  readonly title?: string;
  /** Variables that it gets as they are, although they may hold a token: its login, or all of its settings. */
  readonly ownVariables?: readonly string[];
  /** Variables that may name another address for its provider, which it may then reach. */
  readonly baseUrlVariables?: readonly string[];
  /** If one of these files exists, or one of these variables is set, somebody has logged in. They are never read. */
  readonly loginSigns?: readonly string[];
  /** On macOS it may keep its login in the keychain. */
  readonly usesKeychain?: boolean;
  /**
   * For a state folder, the names in it of its login and its records, with `*` for any text. All else that is there
   * is read-only, since a setting can name any file as a program to run.
   */
  readonly records?: Readonly<Record<string, readonly string[]>>;
  /** Its hooks and settings, which it may read, and neither change nor create. A folder ends in `/`. */
  readonly settingsPaths?: readonly string[];
  /** Those of its settings in which the user may have given a base URL, or the name of a key's variable. */
  readonly providerSettings?: readonly string[];
  /** Folders of scripts that it writes and runs. In the sandbox it gets empty ones, as its other sessions run them too. */
  readonly scratchFolders?: readonly string[];
  /** Files that it cannot start without, and would write among its settings. A relative path is in the workspace. */
  readonly neededFiles?: Readonly<Record<string, string>>;
  /** For the start of some of the paths above, the variable by which the user may have moved it. */
  readonly movedBy?: Readonly<Record<string, string>>;
  /** The `_meta` of the requests that open a session. */
  readonly sessionMeta?: Readonly<Record<string, unknown>>;
  /** What turns off a sandbox of its own, which cannot start within ours. It has no effect without ours. */
  readonly inSandbox?: Pick<AgentDefinition, "env" | "sessionMeta">;
}
