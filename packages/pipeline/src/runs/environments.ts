import { appendFileSync } from "node:fs";
import { homedir } from "node:os";
import {
  createEnvironment,
  type EnvironmentOptions,
  type ExecOptions,
  type ExecutionEnvironment,
  LocalExecutionEnvironment,
} from "@attractor/agent";
import { filterVariables, isInside, ToolCaches } from "@attractor/agent/internal";
import { nodeOf } from "../language/graph/edges.js";
import type { Pipeline, PipelineNode } from "../language/graph/pipeline.js";
import { domainsOf, openingOf, type RunSettings } from "../record/settings.js";
import { explainConfinement, remedyForHosts, warningOfEmpty } from "../stages/commands/explain-confinement.js";
import { logsToRead } from "../stages/commands/failure-logs.js";
import type { AuthorsResult, ProgramPlace, StageContext } from "../stages/context/stage-context.js";
import type { Setup } from "../workspace/copies/copy.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Confinement } from "./confinement.js";
import type { Host } from "./host.js";

/** Where a run's commands execute. What they leave in the background lives until `cleanup`. */
export class Environments {
  readonly #host: Host;
  readonly #settings: RunSettings;
  readonly #confinement: Confinement;
  readonly #local = new Map<string, ExecutionEnvironment>();
  readonly #sandboxes = new Set<ExecutionEnvironment>();
  /** The author's commands in one workspace share a sandbox, so that one finds the server or file that another left. */
  readonly #forAuthor = new Map<string, Promise<ExecutionEnvironment>>();
  /** The sandboxes of models, in the outermost run and in all its children. */
  readonly #forAllModels: Set<Pick<ExecutionEnvironment, "workingDirectory" | "hasBackgroundProcess">>;
  /** The sandboxes of items' models, each with its cursor, and the endings of those that are being let go. */
  readonly #ofItems = new Map<ExecutionEnvironment, string>();
  readonly #endings = new Set<Promise<unknown>>();
  readonly #caches = new Map<string | undefined, ToolCaches>();

  constructor(host: Host, settings: RunSettings, confinement: Confinement, parent?: Environments) {
    this.#forAllModels = parent ? parent.#forAllModels : new Set();
    this.#host = host;
    this.#settings = settings;
    this.#confinement = confinement;
  }

  /** The machine itself: no sandbox, and every variable of the workspace's, which are all but the keys. */
  localIn({ path, env }: Pick<Workspace, "path" | "env">): ExecutionEnvironment {
    const local =
      this.#local.get(path) ?? new LocalExecutionEnvironment({ workingDirectory: path, env, envPolicy: "all" });
    this.#local.set(path, local);
    return local;
  }

  /** Runs a `setup` command in a new copy. It is confined if a command at any of these nodes would be. */
  setup(script: string, nodes: readonly PipelineNode[]): Setup {
    return async (place, options) => {
      const allowDomains = [...new Set(nodes.flatMap((node) => domainsOf(node, this.#settings)))];
      const isConfined = nodes.some((node) => this.#confinement.confines(node));
      const environment = isConfined
        ? await this.#sandbox({
            workingDirectory: place.path,
            env: place.env,
            allowDomains,
            domainRemedy: remedyForHosts,
          })
        : this.localIn(place);
      return environment.execCommand(script, options).finally(() => this.cleanup(place.path));
    };
  }

  /** Runs a command of the author's, of whatever kind. It is confined if it could run what a model has written. */
  async run(stage: StageContext, script: string, given: ExecOptions): Promise<AuthorsResult> {
    const options = {
      ...given,
      maskOutput: stage.maskOutput,
      workingDirectory: given.workingDirectory ?? stage.workspace,
    };
    if (!this.#confinement.confines(stage.node)) return this.localIn(stage.workingCopy).execCommand(script, options);

    const environment = await this.#authorsSandbox(stage, options.workingDirectory);
    const { env, withheld } = this.#variablesFor(stage, script, options.env ?? {});
    // A log is read again later, so the command must not be able to put a link in its place.
    const logs = Object.values(options.logFiles ?? {});
    for (const log of logs) appendFileSync(log, "", { mode: 0o600 });
    const result = await environment.execCommand(script, {
      ...options,
      env,
      paths: { writable: [stage.folder], readable: logs },
      allowProtectedWrites: this.#settings.permissions.mode === "full",
    });
    const userHome = this.#host.env.HOME ?? homedir();
    const isFinal = this.#settings.modelWritten ?? false;
    const keptFrom = { variables: withheld, userHome, isFinal };
    const warning = warningOfEmpty(script, result, keptFrom);
    if (warning) stage.warn(warning);
    return { ...result, hints: explainConfinement(script, result, keptFrom) };
  }

  /** A sandbox for a command that follows the whole run. It reaches the hosts that the run and its graph allow. */
  afterRun(pipeline: Pipeline): Promise<ExecutionEnvironment> {
    const { cwd, runDir } = this.#settings;
    const allowDomains = domainsOf(nodeOf(pipeline, pipeline.start), this.#settings);
    return this.#sandbox({ workingDirectory: cwd, env: this.#host.env, allowDomains, readable: [runDir] });
  }

  /** With `readOnly`, a sandbox lets commands change no file and reach no network, whatever the run allows. */
  async forModel(stage: StageContext, { readOnly = false } = {}): Promise<ExecutionEnvironment> {
    const environment = await this.#sandbox(this.#modelsOptions(stage, readOnly));
    this.#forAllModels.add(environment);
    if (stage.order.item !== undefined) this.#ofItems.set(environment, stage.order.cursor);
    return environment;
  }

  /** A program makes its own sandbox. What it does between its turns cannot be seen, unless it can write nothing. */
  forProgram(stage: StageContext, { readOnly }: { readonly readOnly: boolean }): ProgramPlace {
    const program = { workingDirectory: stage.workspace, hasBackgroundProcess: async () => !readOnly };
    this.#forAllModels.add(program);
    return {
      sandbox: { ...this.#withSettings(this.#modelsOptions(stage, readOnly)), workingDirectory: stage.workspace },
      release: () => this.#forAllModels.delete(program),
    };
  }

  #modelsOptions(stage: StageContext, readOnly: boolean): EnvironmentOptions {
    return {
      workingDirectory: stage.workspace,
      allowDomains: domainsOf(stage.node, this.#settings),
      readOnly,
      env: { ...stage.workingCopy.env, ...stage.variables },
      readable: logsToRead(stage),
      writable: [stage.folder],
    };
  }

  /** Whether a process that a model left running in or around this folder is alive. */
  async hasBackgroundProcess(folder: string): Promise<boolean> {
    for (const environment of this.#forAllModels) {
      const isNear = isInside(folder, environment.workingDirectory) || isInside(environment.workingDirectory, folder);
      if (isNear && (await environment.hasBackgroundProcess?.())) return true;
    }
    return false;
  }

  /** Ends what the models of finished items left running, of which a long list would pile up thousands. */
  async endItems(hasEnded: (cursor: string) => boolean): Promise<void> {
    if (this.#ofItems.size === 0) return;
    const ended = [...this.#ofItems].flatMap(([environment, cursor]) => (hasEnded(cursor) ? environment : []));
    if (ended.length === 0) return;
    for (const environment of ended) this.#ofItems.delete(environment);
    const ending = Promise.all(ended.filter((one) => this.#sandboxes.delete(one)).map((one) => one.cleanup()));
    this.#endings.add(ending);
    await ending.finally(() => this.#endings.delete(ending));
    for (const environment of ended) this.#forAllModels.delete(environment);
  }

  /** Ends the commands in one folder, as when a copy is handed on, or at the run's end in all. */
  async cleanup(folder?: string): Promise<void> {
    const isEnding = ({ workingDirectory }: ExecutionEnvironment): boolean => isInside(workingDirectory, folder ?? "/");
    for (const [key, opening] of this.#forAuthor) {
      if (await opening.then(isEnding, () => true)) this.#forAuthor.delete(key);
    }
    const ending = [...this.#local.values(), ...this.#sandboxes].filter(isEnding);
    for (const [path, local] of this.#local) if (isEnding(local)) this.#local.delete(path);
    for (const environment of ending) this.#sandboxes.delete(environment);
    await Promise.all([...this.#endings, ...ending.map((environment) => environment.cleanup())]);
    if (folder === undefined) await Promise.all([...this.#caches.values()].map((caches) => caches.remove()));
  }

  #authorsSandbox(stage: StageContext, workingDirectory: string): Promise<ExecutionEnvironment> {
    const allowDomains = domainsOf(stage.node, this.#settings);
    const key = JSON.stringify([workingDirectory, allowDomains]);
    const sandbox =
      this.#forAuthor.get(key) ??
      this.#sandbox({
        workingDirectory,
        allowDomains,
        domainRemedy: remedyForHosts,
        env: stage.workingCopy.env,
        readable: [this.#settings.runDir],
        onNoSandbox: ({ reason, remedy }) =>
          stage.warn(`There is no sandbox for commands that may run what a model wrote. ${reason} ${remedy}`),
      });
    this.#forAuthor.set(key, sandbox);
    return sandbox;
  }

  async #sandbox(options: EnvironmentOptions): Promise<ExecutionEnvironment> {
    const environment = await createEnvironment(this.#withSettings(options));
    this.#sandboxes.add(environment);
    return environment;
  }

  #withSettings({ readable = [], writable = [], ...options }: EnvironmentOptions): EnvironmentOptions {
    const { sandboxSettings = {}, sandbox, allowNetwork } = this.#settings;
    // A check must find the dependency that a model fetched. Branches' copies are kept apart, as their files are.
    const caches = this.#caches.get(options.workingDirectory) ?? new ToolCaches();
    this.#caches.set(options.workingDirectory, caches);
    return {
      ...sandboxSettings,
      ...options,
      caches,
      sandbox,
      allowNetwork: allowNetwork && !options.readOnly,
      home: this.#host.store.home,
      readable: [...(sandboxSettings.readable ?? []), ...readable],
      writable: [...(sandboxSettings.writable ?? []), ...writable],
    };
  }

  /** A secret of the user's must be named in `secrets`. For one that the run was given, the command's naming it will do. */
  #variablesFor(
    { node, workingCopy }: StageContext,
    script: string,
    given: Record<string, string>,
  ): { env: Record<string, string>; withheld: string[] } {
    const all = filterVariables({ ...workingCopy.env, ...given }, "all");
    const harmless = filterVariables(all, "filtered");
    const words = new Set(script.match(/\w+/g));
    const { secrets } = openingOf(node, this.#settings);
    const isGiven = (name: string): boolean => Object.hasOwn(given, name);
    const isOpen = (name: string): boolean => secrets.includes(name) || (isGiven(name) && words.has(name));
    const isHarmless = (name: string): boolean => Object.hasOwn(harmless, name);
    return {
      env: Object.fromEntries(
        Object.entries(all).filter(([name]) => (isHarmless(name) ? isGiven(name) : isOpen(name))),
      ),
      withheld: Object.keys(all).filter((name) => !isHarmless(name) && !isOpen(name)),
    };
  }
}
