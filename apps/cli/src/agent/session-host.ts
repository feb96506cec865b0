import { createEnvironment, findSession, type Session } from "@attractor/agent";
import { extensionFolders, saveAllowRules } from "@attractor/config";
import {
  agentSettings,
  changedFlags,
  commandVariables,
  openSession,
  resumedFlags,
  type SessionPlace,
  type SettledFlags,
  takesSnapshots,
  usableModelNames,
} from "@attractor/host";
import type { SessionHost } from "@attractor/tui";
import { sessionLogger } from "../settings/log.js";

/** Opens the interactive session's sessions and sandboxes by the settings. `flags` are those of its first session. */
export function sessionHost({ store, config, workingDirectory }: SessionPlace, flags: SettledFlags): SessionHost {
  const flagsOf = new WeakMap<Session, SettledFlags>();
  const savedRules: string[] = [];
  const foldersOf = (kind: string): string[] => extensionFolders(config, kind).map(({ path }) => path);
  return {
    store,
    models: usableModelNames(config),
    folders: { commands: foldersOf("commands"), skills: foldersOf("skills") },
    async open({ id, previous, approve, warn }) {
      const inUse = (previous && flagsOf.get(previous)) ?? flags;
      const own = previous && id ? resumedFlags(config, findSession(store, id).summary, {}) : inUse;
      const kept = { ...own, allow: [...new Set([...(own.allow ?? []), ...savedRules])] };
      const onEvent = sessionLogger(config.settings, warn);
      const session = await openSession({ store, config, id, workingDirectory, approve, onEvent }, kept, warn);
      if (!takesSnapshots(workingDirectory) && !previous)
        warn("This is not a project's folder, so changes are not recorded for /diff and /undo.");
      flagsOf.set(session, kept);
      return session;
    },
    remember(session, choices) {
      const kept = changedFlags(flagsOf.get(session) ?? flags, choices);
      flagsOf.set(session, kept);
      session.configure({ metadata: { flags: kept } });
    },
    saveRules(rules) {
      savedRules.push(...rules);
      saveAllowRules(config, rules);
    },
    createSandbox(folder, limits) {
      const { hidden, readable, image } = agentSettings(config).sandboxSettings;
      const sandbox = flags.sandbox === "docker" ? "docker" : "os";
      const env = commandVariables(config);
      return createEnvironment({
        workingDirectory: folder,
        sandbox,
        home: store.home,
        hidden,
        readable,
        image,
        limits,
        env,
      });
    },
  };
}
