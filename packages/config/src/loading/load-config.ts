import type { Config, Entry, FoundVariable, Variables } from "../config.js";
import { isVacantRole } from "../config.js";
import { findPlaces, type Places } from "../project/places.js";
import { type ProjectRecord, readRecord, recordFile } from "../project/project-record.js";
import { waitingPrompts } from "../project/prompt-files.js";
import { addressMistakes, referenceMistakes } from "./check-references.js";
import { checkSettings, errorFor, type Mistake } from "./check-settings.js";
import { digestOfVariable, readDotenv } from "./dotenv.js";
import { overlay } from "./entries.js";
import { fileLayer, flagLayer, settingVariables, variableLayer } from "./layers.js";
import { keyOf } from "./schema-paths.js";
import { entriesNeedingTrust, isOpenVariable, variablesNeedingTrust } from "./withhold.js";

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
