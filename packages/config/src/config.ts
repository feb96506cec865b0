import { providerKeyVariables } from "@attractor/llm/internal";
import type { FoundVariable } from "./files/dotenv.js";
import { digestOfVariable, readDotenv } from "./files/dotenv.js";
import type { Places, Project, Variables } from "./files/places.js";
import { findPlaces } from "./files/places.js";
import type { ProjectRecord } from "./files/project-record.js";
import { readRecord, recordFile } from "./files/project-record.js";
import { promptFiles } from "./files/prompt-files.js";
import { addressMistakes, referenceMistakes } from "./layers/check-references.js";
import type { Mistake } from "./layers/check-settings.js";
import { checkSettings, errorFor } from "./layers/check-settings.js";
import type { Entry } from "./layers/entries.js";
import { overlay } from "./layers/entries.js";
import { fileLayer, flagLayer, settingVariables, variableLayer } from "./layers/layers.js";
import { entriesNeedingTrust, isOpenVariable, variablesNeedingTrust } from "./layers/withhold.js";
import { keyOf } from "./sections/paths.js";
import type { Settings } from "./sections/settings.js";
import { isVacantRole } from "./sections/settings.js";

/** The settings that hold in one workspace. */
export interface Config extends Project {
  readonly settings: Settings;
  /** The values that were set, lowest layer first. A list that accumulates has an entry for each layer. */
  readonly entries: readonly Entry[];
  /** The project's settings and variables that are left out until the user trusts it. */
  readonly waiting: readonly Entry[];
  /** The process's own variables, which commands inherit. Nothing from a `.env` file is among them. */
  readonly env: Variables;
  /** Those, over the `.env` files' variables: where keys are looked up. */
  readonly variables: ReadonlyMap<string, FoundVariable>;
}

/** The variables that may hold a provider's key. */
export function keyVariablesOf({ settings }: Config): string[] {
  const named = Object.values(settings.providers).flatMap(({ api_key_env: variable }) => variable ?? []);
  return [...new Set([...providerKeyVariables, ...named])];
}

/** What the settings depend on. */
export interface ConfigSources {
  /** By default, the current directory. */
  readonly workspace?: string;
  /** By default, this process's. */
  readonly env?: Variables;
  /** A command's flags, by their names in camel case. Those that stand for no setting are ignored. */
  readonly flags?: object;
}

type Found = ReadonlyMap<string, FoundVariable>;

/** Reads and checks the defaults, the user's file, the project's, the environment and the flags, each over the last. */
export function loadConfig({ workspace = ".", env = process.env, flags = {} }: ConfigSources = {}): Config {
  const places = findPlaces(workspace, env);
  const record = readRecord(places);
  const { trusted } = record;

  const defaults = [{ path: ["home"], value: places.defaultHome, origin: "default" }];
  const approvals = { path: ["permissions", "allow"], value: record.allow, origin: recordFile(places) };
  const user = stack(
    defaults,
    fileLayer(places.userFile, places.user, places),
    record.allow.length > 0 ? [approvals] : [],
  );

  const project = fileLayer(places.projectFile, places.project, places);
  const waitingInFile = trusted ? [] : entriesNeedingTrust(user, project);
  const files = stack(
    user,
    project.filter((entry) => !waitingInFile.includes(entry)),
  );

  const fileSettings = checkSettings(files);
  refuse(addressMistakes(fileSettings), files);

  const userDotenv = readDotenv(places.user);
  const own = processVariables(env);
  const personal = stack(files, variableLayer(userDotenv, places.user, places));
  const ownLayer = variableLayer(own, process.cwd(), places);
  const dotenv = projectDotenv({
    places,
    record,
    own: trusted ? own : new Map([...userDotenv, ...own]),
    below: stack(personal, ownLayer),
  });
  // `--model planner`, where that role has no model, asks for the model that the layers below give.
  const given = flagLayer(flags).filter(
    ({ origin, value }) => origin !== "--model" || !isVacantRole(value, fileSettings),
  );
  const entries = stack(personal, variableLayer(dotenv.taken, places.project, places), ownLayer, given);

  const settings = checkSettings(entries);
  const awaited = waitingInFile.flatMap(({ path: [section, name] }) => (section === "providers" && name) || []);
  refuse(referenceMistakes(settings, awaited), entries);
  const variables = new Map([...userDotenv, ...dotenv.taken, ...own]);
  const waiting = [...waitingInFile, ...dotenv.waiting, ...(trusted ? [] : waitingPrompts(places))];
  return { settings, entries, places, trusted, waiting, env, variables };
}

function refuse(mistakes: readonly Mistake[], entries: readonly Entry[]): void {
  if (mistakes.length > 0) throw errorFor(mistakes, entries);
}

/** Checks after each layer, so that a mistake is found even where a later layer hides it. */
function stack(lowest: readonly Entry[], ...layers: (readonly Entry[])[]): readonly Entry[] {
  return layers.reduce((below, layer) => {
    if (layer.length === 0) return below;
    const entries = overlay(below, layer);
    checkSettings(entries);
    return entries;
  }, lowest);
}

function processVariables(env: Variables): Found {
  const set = Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value] as const] : []));
  return new Map(set.map(([name, value]) => [name, { value, origin: "the environment" }]));
}

interface DotenvContext {
  readonly places: Places;
  readonly record: ProjectRecord;
  /** The variables that this file does not replace. */
  readonly own: Found;
  /** All the settings that do not come from this file. */
  readonly below: readonly Entry[];
}

/** A model may edit `.env`, unlike the file of settings, so trust covers its addresses only as they were. */
function projectDotenv({ places, record, own, below }: DotenvContext): { taken: Found; waiting: Entry[] } {
  const ownKeys = new Set(variableLayer(own, ".", places).map(({ path }) => keyOf(path)));
  const paths = settingVariables();
  const written = [...readDotenv(places.project)].filter(
    ([name]) => !own.has(name) && !ownKeys.has(keyOf(paths.get(name) ?? [])),
  );
  if (written.length === 0) return { taken: new Map(), waiting: [] };

  const settings = checkSettings(below);
  const unseen = new Map(
    written.filter(([name, { value }]) => !record.variables.includes(digestOfVariable(name, value))),
  );
  const risky = entriesNeedingTrust(below, variableLayer(unseen, places.project, places));
  const withheld = variablesNeedingTrust(unseen, risky, settings);
  const isTaken = (name: string): boolean =>
    !withheld.includes(name) && (record.trusted || isOpenVariable(name, settings));
  return {
    taken: new Map(written.filter(([name]) => isTaken(name))),
    waiting: written.filter(([name]) => withheld.includes(name)).map(([name, found]) => ({ path: [name], ...found })),
  };
}

/** A project's own verifier could pass anything, so its prompts wait for trust. */
function waitingPrompts(places: Places): Entry[] {
  return promptFiles({ places, trusted: false })
    .filter(({ trusted }) => !trusted)
    .map(({ name, path }) => ({ path: ["prompts", name], value: "replaced", origin: path }));
}
