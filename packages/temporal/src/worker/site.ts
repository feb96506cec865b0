import { mkdir, symlink } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import type { Client } from "@attractor/llm";
import type { ReplicaOptions, RunSettings } from "@attractor/pipeline/internal/driver";
import { Store } from "@attractor/store";
import type { Variables } from "../git/git.js";
import type { Remotes } from "../git/remote.js";
import type { Repository } from "../git/repository.js";
import type { WorkerOptions } from "../options.js";
import { removeFolder } from "./remove-folder.js";

/** What all of one worker's activities share. */
export interface Shop extends WorkerOptions {
  readonly client: Client;
  readonly env: Variables;
  readonly remotes: Remotes;
  /** Where sites are made, and the names of those that are in use. */
  readonly sitesFolder: string;
  readonly sitesInUse: Set<string>;
  /** A text without this worker's secrets. */
  redact(text: string): string;
}

/** The folders and the store of one activity. Nothing in them outlives it. */
export class Site {
  readonly top: string;
  readonly runDir: string;
  readonly snapshotFolder: string;
  readonly store: Store;
  readonly #shop: Shop;
  readonly #folder: string;

  private constructor(shop: Shop, folder: string, store: Store) {
    this.#shop = shop;
    this.#folder = folder;
    this.store = store;
    this.top = join(folder, "workspace");
    this.runDir = join(store.home, "run");
    this.snapshotFolder = join(store.home, "snapshots");
  }

  /** A name that stays the same gives a thread's later stages the same paths, and so the same cached prompt. */
  static async with<T>(shop: Shop, name: string, repository: Repository, use: (site: Site) => Promise<T>): Promise<T> {
    let folder = join(shop.sitesFolder, name);
    while (shop.sitesInUse.has(folder)) folder += "+";
    shop.sitesInUse.add(folder);
    let store: Store | undefined;
    try {
      store = await Store.open(join(folder, "home"));
      const site = new Site(shop, folder, store);
      for (const path of [site.top, site.runDir, site.snapshotFolder]) await mkdir(path);
      await symlink(join(repository.folder, "objects"), join(site.snapshotFolder, "objects"));
      return await use(site);
    } finally {
      store?.close();
      // A folder that cannot be removed keeps its name, so that no later stage finds what is in it.
      const [removal] = await Promise.allSettled([removeFolder(folder)]);
      if (removal.status === "fulfilled") shop.sitesInUse.delete(folder);
    }
  }

  /** The options of a replica that works here, but for what only a stage has. */
  replicaOptions(
    { runId, entries }: Pick<ReplicaOptions, "runId" | "entries">,
    given: Partial<RunSettings>,
    answered: readonly string[] = [],
  ): Omit<ReplicaOptions, "spentElsewhere"> {
    const { client, env, chooseModel, mcpServers, handlers, backend, transforms } = this.#shop;
    const retry = { ...this.#shop.retry, answered: new Set(answered) };
    return {
      ...{ runId, entries, snapshotFolder: this.snapshotFolder, timeIsUp: false },
      services: { client, env, chooseModel, mcpServers, handlers, backend, transforms, retry, store: this.store },
      branches: { changes: new Map(), place: this.#folder },
      localize: (settings) => this.#localize({ ...settings, ...given }),
      onRecord: () => undefined,
      save: () => Promise.resolve(),
    };
  }

  /** A path in the starter's repository moves to the checkout. Any other means nothing here. */
  #localize(settings: RunSettings): RunSettings {
    const { paths = {}, home } = this.#shop;
    const { permissions, sandboxSettings = {}, remote } = settings;
    const folder = remote?.folder ?? "";
    const originalTop = resolve(settings.cwd, relative(resolve("/", folder), "/"));
    const here = (theirs: readonly string[] = [], ours: readonly string[] = []): string[] => [
      ...theirs
        .map((path) => relative(originalTop, resolve(settings.cwd, path)))
        .flatMap((path) => (/^\.\.(\/|$)/.test(path) ? [] : join(this.top, path))),
      ...ours,
    ];
    return {
      ...settings,
      cwd: resolve(this.top, folder),
      runDir: this.runDir,
      permissions: {
        ...permissions,
        writable: here(permissions.writable, paths.writable),
        protectedPaths: here(permissions.protectedPaths, paths.protectedPaths),
      },
      sandboxSettings: {
        ...sandboxSettings,
        writable: here(sandboxSettings.writable, paths.writable),
        readable: here(sandboxSettings.readable, paths.readable),
        hidden: here(sandboxSettings.hidden, [...(paths.hidden ?? []), home]),
      },
    };
  }
}
