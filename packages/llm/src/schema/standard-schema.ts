import type { JsonSchema } from "../model/json.js";

type Issue = { readonly message: string; readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] };
type Outcome<Output> = { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** A schema from zod, ArkType, Valibot or any other library that follows standardschema.dev. */
export interface StandardSchema<Output = unknown, Input = unknown> {
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => Outcome<Output> | Promise<Outcome<Output>>;
    readonly types?: { readonly input: Input; readonly output: Output };
    readonly jsonSchema?: { readonly input: (options: { readonly target: "draft-2020-12" }) => JsonSchema };
  };
}

/** A Standard Schema, from which types are inferred, or a plain JSON Schema. */
export type Schema<Output = unknown, Input = unknown> =
  StandardSchema<Output, Input> | (JsonSchema & { "~standard"?: undefined });

export function isStandardSchema<Output, Input>(
  schema: Schema<Output, Input>,
): schema is StandardSchema<Output, Input> {
  return schema["~standard"] !== undefined;
}
