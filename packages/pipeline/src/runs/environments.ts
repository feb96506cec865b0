import { appendFileSync } from "node:fs";
import { homedir } from "node:os";
import {
  createEnvironment,
  type EnvironmentOptions,
  type ExecOptions,
  type ExecutionEnvironment,
  LocalExecutionEnvironment,
} from "@attractor/agent";
import { filterVariables, isInside, ToolCaches, UNATTENDED } from "@attractor/agent/internal";
import { domainsOf, openingOf, type RunSettings } from "../record/settings.js";
import { explainConfinement, remedyForHosts } from "../stages/commands/explain-confinement.js";
import { logsToRead } from "../stages/commands/failure-logs.js";
import type { AuthorsResult, StageContext } from "../stages/context/stage-context.js";
import type { Confinement } from "./confinement.js";
import type { Host } from "./host.js";

/** Where a run's commands execute. What they leave in the background lives until `cleanup`, at the run's end. */
export class Environments {
  /** The machine itself: no sandbox, and every variable but the keys. */
  readonly local: ExecutionEnvironment;
  /** The variables that commands inherit there. */
  readonly inherited: Host["env"];
  readonly #host: Host;
  readonly #settings: RunSettings;
  readonly #confinement: Confinement;
  readonly #sandboxes: ExecutionEnvironment[] = [];
  /** The author's commands in one workspace share a sandbox, so that one finds the server or file that another left. */
  readonly #forAuthor = new Map<string, Promise<ExecutionEnvironment>>();
  /** The sandboxes of models, in the outermost run and in all its children. */
  readonly #forAllModels: Set<ExecutionEnvironment>;
  readonly #caches = new Map<string | undefined, ToolCaches>();

  constructor(host: Host, settings: RunSettings, confinement: Confinement, parent?: Environments) {
    this.#forAllModels = parent ? parent.#forAllModels : new Set();
    this.#host = host;
    this.#settings = settings;
    this.#confinement = confinement;
    this.inherited = { ...host.env, ...UNATTENDED };
    this.local = new LocalExecutionEnvironment({ workingDirectory: settings.cwd, env: host.env, envPolicy: "all" });
  }

  /** Runs a command of the author's, of whatever kind. It is confined if it could run what a model has written. */
  async run(stage: StageContext, script: string, given: ExecOptions): Promise<AuthorsResult> {
    const options = {
      ...given,
      maskOutput: stage.maskOutput,
      workingDirectory: given.workingDirectory ?? stage.workspace,
    };
    if (!this.#confinement.confines(stage.node)) return this.local.execCommand(script, options);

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
    return { ...result, hints: explainConfinement(script, result, { variables: withheld, userHome, isFinal }) };
  }

  /** With `readOnly`, a sandbox lets commands change no file and reach no network, whatever the run allows. */
  async forModel(stage: StageContext, { readOnly = false } = {}): Promise<ExecutionEnvironment> {
    const environment = await this.#sandbox({
      workingDirectory: stage.workspace,
      allowDomains: domainsOf(stage.node, this.#settings),
      readOnly,
      env: { ...this.#host.env, ...stage.variables },
      readable: logsToRead(stage),
      writable: [stage.folder],
    });
    this.#forAllModels.add(environment);
    return environment;
  }

  /** Whether a process that a model left running in or around this folder is alive. */
  async hasBackgroundProcess(folder: string): Promise<boolean> {
    for (const environment of this.#forAllModels) {
      const isNear = isInside(folder, environment.workingDirectory) || isInside(environment.workingDirectory, folder);
      if (isNear && (await environment.hasBackgroundProcess?.())) return true;
    }
    return false;
  }

  async cleanup(): Promise<void> {
    await Promise.allSettled(this.#forAuthor.values());
    this.#forAuthor.clear();
    await Promise.all([this.local, ...this.#sandboxes.splice(0)].map((environment) => environment.cleanup()));
    await Promise.all([...this.#caches.values()].map((caches) => caches.remove()));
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
        env: this.#host.env,
        readable: [this.#settings.runDir],
        onNoSandbox: ({ reason, remedy }) =>
          stage.warn(`There is no sandbox for commands that may run what a model wrote. ${reason} ${remedy}`),
      });
    this.#forAuthor.set(key, sandbox);
    return sandbox;
  }

  async #sandbox({ readable = [], writable = [], ...options }: EnvironmentOptions): Promise<ExecutionEnvironment> {
    const { sandboxSettings = {}, sandbox, allowNetwork } = this.#settings;
    // A check must find the dependency that a model fetched. Branches' copies are kept apart, as their files are.
    const caches = this.#caches.get(options.workingDirectory) ?? new ToolCaches();
    this.#caches.set(options.workingDirectory, caches);
    const environment = await createEnvironment({
      ...sandboxSettings,
      ...options,
      caches,
      sandbox,
      allowNetwork: allowNetwork && !options.readOnly,
      home: this.#host.store.home,
      readable: [...(sandboxSettings.readable ?? []), ...readable],
      writable: [...(sandboxSettings.writable ?? []), ...writable],
    });
    this.#sandboxes.push(environment);
    return environment;
  }

  /** A secret of the user's must be named in `secrets`. For one that the run was given, the command's naming it will do. */
  #variablesFor(
    { node }: StageContext,
    script: string,
    given: Record<string, string>,
  ): { env: Record<string, string>; withheld: string[] } {
    const all = filterVariables({ ...this.#host.env, ...given }, "all");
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
