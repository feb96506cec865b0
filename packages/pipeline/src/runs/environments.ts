import { createEnvironment, type ExecutionEnvironment, LocalExecutionEnvironment } from "@attractor/agent";
import { isInside, UNATTENDED } from "@attractor/agent/internal";
import type { RunSettings } from "../record/settings.js";
import { logsToRead } from "../stages/commands/failure-logs.js";
import type { StageContext } from "../stages/context/stage-context.js";
import type { Host } from "./host.js";

/** Where a run's commands execute. What they leave in the background lives until `cleanup`, at the run's end. */
export class Environments {
  /** For tool nodes and hooks, which are the author's own commands: no sandbox, and every variable but the keys. */
  readonly forAuthor: ExecutionEnvironment;
  /** The variables that those commands inherit. */
  readonly inherited: Host["env"];
  readonly #host: Host;
  readonly #settings: RunSettings;
  readonly #forModels: ExecutionEnvironment[] = [];
  /** Those of the outermost run and of all its children. */
  readonly #forAllModels: Set<ExecutionEnvironment>;

  constructor(host: Host, settings: RunSettings, parent?: Environments) {
    this.#forAllModels = parent ? parent.#forAllModels : new Set();
    this.#host = host;
    this.#settings = settings;
    this.inherited = { ...host.env, ...UNATTENDED };
    this.forAuthor = new LocalExecutionEnvironment({ workingDirectory: settings.cwd, env: host.env, envPolicy: "all" });
  }

  /** With `readOnly`, a sandbox lets commands change no file and reach no network, whatever the run allows. */
  async forModel(stage: StageContext, { readOnly = false } = {}): Promise<ExecutionEnvironment> {
    const { sandboxSettings = {} } = this.#settings;
    const environment = await createEnvironment({
      ...sandboxSettings,
      workingDirectory: stage.workspace,
      sandbox: this.#settings.sandbox,
      allowNetwork: this.#settings.allowNetwork && !readOnly,
      readOnly,
      env: { ...this.#host.env, ...stage.variables },
      home: this.#host.store.home,
      readable: [...(sandboxSettings.readable ?? []), ...logsToRead(stage)],
      writable: [...(sandboxSettings.writable ?? []), stage.folder],
    });
    this.#forModels.push(environment);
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
    await Promise.all([this.forAuthor, ...this.#forModels].map((environment) => environment.cleanup()));
  }
}
