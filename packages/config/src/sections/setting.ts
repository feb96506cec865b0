import { domainProblem } from "@attractor/agent/internal";
import {
  type OptionType,
  type OptionValue,
  parseDuration,
  type RunOptionTable,
  runOptionList,
} from "@attractor/pipeline/internal/values";
import * as z from "zod";

/** The settings have a mistake. The message has a line for each, with its place and its remedy. */
export class SettingsError extends Error {
  override readonly name = "SettingsError";
}

/** What a schema cannot say about a setting. */
export interface Traits {
  /** Its line in the manual. */
  readonly description?: string;
  /** Says in words what holds where it has neither a value nor a default. */
  readonly unset?: string;
  /** The environment variable that sets it. */
  readonly variable?: string;
  /** The flag that sets it, such as `--port`. */
  readonly flag?: string;
  /**
   * Whether a folder that is not trusted may set it, given the value that it would replace. By default it may not.
   * On a table, this holds for all that is in it.
   */
  readonly safeUntrusted?: (value: unknown, replaced: unknown) => boolean;
  /** It is a path or a list of them, which may start with `~` and is relative to where it was written. */
  readonly isPath?: boolean;
  /** It is a list to which each layer adds. */
  readonly accumulates?: boolean;
  /** It may hold a secret, and is never shown. */
  readonly isSecret?: boolean;
  /** It is a time, which is held as milliseconds. */
  readonly isDuration?: boolean;
  /** A neighbour that went with the value which this one replaces, and so goes too. */
  readonly resets?: string;
}

const traitsBySchema = new WeakMap<z.core.$ZodType, Traits>();

/** Gives a schema its description and traits, after `.optional()` or `.default()`. */
export function setting<Schema extends z.ZodType>(description: string, schema: Schema, traits?: Traits): Schema {
  traitsBySchema.set(schema, { ...traits, description });
  return schema;
}

export function traitsOf(schema: z.core.$ZodType): Traits {
  return traitsBySchema.get(schema) ?? {};
}

export const always = (): boolean => true;

export const text = (): z.ZodString => z.string().regex(/\S/, "must not be blank");

export const count = (): z.ZodInt => z.int().min(1, "must be 1 or more");

export const amount = (): z.ZodInt => z.int().min(0, "must be 0 or more");

/** Node's timers fire at once when they are asked to wait longer than this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A time such as `"90s"` or a number of seconds, as milliseconds. */
export function duration(longestMs = LONGEST_TIMER_MS): z.ZodType<number, string | number> {
  const error = 'must be a time such as "90s", "15m" or "8h"';
  return z.union([z.string(), z.number()], { error }).transform((written, context) => {
    const ms = parseDuration(String(written));
    if (ms && ms <= longestMs) return ms;
    context.addIssue(ms ? `must be at most ${Math.floor(longestMs / 86_400_000)} days` : error);
    return z.NEVER;
  });
}

export function domains(): z.ZodArray<z.ZodString> {
  return z.array(
    z.string().superRefine((entry, context) => {
      const problem = domainProblem(entry);
      if (problem) context.addIssue(problem);
    }),
  );
}

export const httpUrl = (): z.ZodString => z.string().regex(/^https?:\/\/\S+$/i, "must start with http:// or https://");

/** The name of an environment variable. The message does not repeat a wrong value, which may be the secret itself. */
export function variableName(): z.ZodString {
  const error = "must be the name of an environment variable in capitals, such as MY_API_KEY, and not its value";
  return z.string().regex(/^[A-Z_][A-Z0-9_]*$/, error);
}

type OptionSettings<Section extends string> = {
  [Option in RunOptionTable[keyof RunOptionTable] as Option extends { setting: `${Section}.${infer Key}` }
    ? Key
    : never]: z.ZodType<OptionValue<Option> | (Option extends { default: unknown } ? never : undefined)>;
};

/** A table of settings: the run options whose key is under `name`, and its own. */
export function section<Name extends string, Own extends z.ZodRawShape>(
  name: Name,
  own: Own,
): z.ZodType<z.output<z.ZodObject<OptionSettings<Name> & Own>>>;
export function section(name: string, own: z.ZodRawShape): z.ZodType {
  const options = runOptionList.flatMap(({ setting: key, type = "text", description = "", ...option }) => {
    if (!key?.startsWith(`${name}.`)) return [];
    const { variable, safeUntrusted, unset, scope, builtInLimit } = option;
    const value = schemaOf(type, builtInLimit !== undefined);
    const schema = option.default === undefined ? value.optional() : value.default(option.default);
    // A session reads its flags as the last layer of the settings. A run is handed the others as options.
    const flag = scope === "agent" ? option.flag?.split(" ")[0] : undefined;
    const traits = {
      variable,
      safeUntrusted,
      unset,
      flag,
      isDuration: type === "duration",
      accumulates: type === "domains",
    };
    return [[key.slice(name.length + 1), setting(description, schema, traits)] as const];
  });
  return z.strictObject({ ...Object.fromEntries(options), ...own }).prefault({});
}

function schemaOf(type: OptionType, isBound: boolean): z.ZodType {
  switch (type) {
    case "text":
      return text();
    case "domains":
      return domains();
    case "switch":
      return z.boolean();
    case "count":
      return count();
    case "amount":
      return amount();
    case "dollars":
      return z.number().min(0, "must be 0 or more");
    case "duration":
      return duration(isBound ? Number.MAX_SAFE_INTEGER : LONGEST_TIMER_MS);
    default:
      return z.enum(type);
  }
}
