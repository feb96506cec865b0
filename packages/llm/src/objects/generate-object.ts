import { NoObjectGeneratedError } from "../errors/errors.js";
import { generate } from "../generate/generate.js";
import type { GenerateOptions, GenerateResult } from "../generate/types.js";
import { asObject, type JsonSchema, parseJson } from "../model/json.js";
import { jsonSchemaOf } from "../schema/describe-schema.js";
import { dropFillerNulls } from "../schema/drop-filler-nulls.js";
import { type Schema, validate } from "../schema/validate.js";
import { mapSchema } from "../schema/walk-schema.js";

/** What `generateObject` and `streamObject` take. */
export interface ObjectOptions<Output, Input = unknown> extends Omit<GenerateOptions, "responseFormat"> {
  schema: Schema<Output, Input>;
  /** For a Standard Schema that cannot give its own JSON Schema. */
  jsonSchema?: JsonSchema;
  /** A name for the schema, which some providers show to the model. */
  schemaName?: string;
}

/** A result with the object that it holds. */
export interface ObjectResult<Output> extends GenerateResult {
  output: Output;
}

/** Providers want an object at the root, so a list, a union or a plain value is asked for as `{ "value": ... }`. */
function wrap({ $defs, definitions, $schema, ...schema }: JsonSchema): JsonSchema {
  const root = { type: "object", properties: { value: schema }, required: ["value"], additionalProperties: false };
  return mapSchema({ ...root, ...($defs ? { $defs } : {}), ...(definitions ? { definitions } : {}) }, (node) => {
    const isMoved = typeof node.$ref === "string" && /^#(?!\/(\$defs|definitions)\/)/.test(node.$ref);
    return isMoved ? { ...node, $ref: `#/properties/value${String(node.$ref).slice(1)}` } : node;
  });
}

/** A model that was only asked for JSON, not held to it, may put a fence or a sentence around it. */
function findJson(text: string): unknown {
  const fenced = /```(?:json)?\s*\n([\s\S]*)```/.exec(text)?.[1] ?? "";
  return parseJson(text) ?? parseJson(fenced) ?? parseJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
}

const FAILURE_BY_FINISH_REASON: Record<string, string> = {
  length: "The reply was cut off by the limit on its length. Raise maxTokens.",
  content_filter: "The model refused, or a filter stopped it.",
  tool_calls: "The model called a tool instead of answering.",
  error: "The provider could not finish the reply.",
};

/** One request for an object: what to ask, and how to read the answer. */
export class ObjectTask<Output> {
  readonly options: GenerateOptions;
  readonly #schema: Schema<Output>;
  readonly #jsonSchema: JsonSchema;
  readonly #isWrapped: boolean;

  constructor({ schema, jsonSchema, schemaName, ...options }: ObjectOptions<Output>) {
    this.#schema = schema;
    this.#jsonSchema = jsonSchema ?? jsonSchemaOf(schema, "The schema");
    const { properties, type = properties && "object", anyOf, oneOf } = this.#jsonSchema;
    this.#isWrapped = type !== "object" || Boolean(anyOf ?? oneOf);
    const asked = this.#isWrapped ? wrap(this.#jsonSchema) : this.#jsonSchema;
    this.options = {
      ...options,
      responseFormat: { type: "json_schema", jsonSchema: asked, name: schemaName, strict: true },
    };
  }

  unwrap(json: unknown): unknown {
    return this.#isWrapped ? asObject(json).value : json;
  }

  /** The value that the model wrote, before validation. */
  valueIn(text: string): unknown {
    const json = findJson(text);
    // A model that was not held to the schema may leave the wrapper out.
    return dropFillerNulls("value" in asObject(json) ? this.unwrap(json) : json, this.#jsonSchema);
  }

  async read(result: GenerateResult): Promise<ObjectResult<Output>> {
    const fail = (message: string): NoObjectGeneratedError =>
      Object.assign(new NoObjectGeneratedError(message, result.response), {
        usage: result.totalUsage,
        costUsd: result.totalCostUsd,
      });
    const ending = FAILURE_BY_FINISH_REASON[result.finishReason.reason];
    if (ending) throw fail(ending);
    const value = this.valueIn(result.text);
    if (value === undefined) throw fail(`The reply is not JSON: ${JSON.stringify(result.text.slice(0, 200))}`);
    const validated = await validate(this.#schema, value);
    if (validated.problem !== undefined) throw fail(`The reply does not match the schema: ${validated.problem}`);
    return { ...result, output: validated.value };
  }
}

/** Asks a model for a value that matches a schema. Throws `NoObjectGeneratedError` if the reply does not. */
export async function generateObject<Output = unknown>(options: ObjectOptions<Output>): Promise<ObjectResult<Output>> {
  const task = new ObjectTask(options);
  return task.read(await generate(task.options));
}
