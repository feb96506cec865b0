import * as z from "zod";
import { messageOf } from "../environment/system-error.js";
import type { AgentTool, ToolAccess, ToolContext, ToolGrant, ToolOutput, ToolRisk } from "./agent-tool.js";

/** The parts of a tool. */
export interface ToolOptions<Schema extends z.ZodType> {
  name: string;
  description: string;
  /** A zod object that checks the arguments. For a JSON Schema, use `z.fromJSONSchema`. */
  parameters: Schema;
  /** What the model is shown, in place of the schema derived from `parameters`. */
  jsonSchema?: Record<string, unknown>;
  /** `external` by default, which asks in every mode but `full`. */
  risk?: ToolRisk;
  /** Whether a successful call ends the turn, with no further request. */
  endsTurn?: boolean;
  /** The paths and the command of a call, so that rules apply to them. */
  access?(args: z.output<Schema>): ToolAccess;
  /** The diff to show when approval is asked for. */
  preview?(args: z.output<Schema>, context: ToolContext): Promise<string>;
  /** Whatever this throws reaches the model as an error result. */
  execute(args: z.output<Schema>, context: ToolContext): string | ToolOutput | Promise<string | ToolOutput>;
}

/** The names that every provider accepts. */
const TOOL_NAME = /^[A-Za-z_][\w-]{0,63}$/;

/** Makes a tool from a zod schema and a function. */
export function defineTool<Schema extends z.ZodType>(options: ToolOptions<Schema>): AgentTool {
  const { name, description, parameters, risk = "external", endsTurn = false } = options;
  if (!TOOL_NAME.test(name)) {
    throw new TypeError(`"${name}" cannot name a tool. Use at most 64 letters, digits, _ and -, a letter first.`);
  }
  const jsonSchema = options.jsonSchema ?? toJsonSchema(parameters);
  if (jsonSchema.type !== "object") throw new TypeError(`The parameters of the tool ${name} must be an object.`);

  async function run(args: z.output<Schema>, context: ToolContext): Promise<ToolOutput> {
    try {
      const returned = await options.execute(args, context);
      const result = typeof returned === "string" ? { output: returned } : returned;
      if (typeof result?.output !== "string") throw new TypeError("The tool returned neither a string nor {output}.");
      for (const [path, version] of Object.entries(result.fileVersions ?? {})) context.fileVersions.set(path, version);
      return result;
    } catch (error) {
      return { output: `Tool error (${name}): ${messageOf(error)}`, isError: true };
    }
  }

  const tool: AgentTool = {
    name,
    description,
    parameters: jsonSchema,
    risk,
    endsTurn,
    prepare(args) {
      const parsed = parseArguments(parameters, args);
      if (!parsed.success) {
        return { ok: false, error: `Invalid arguments for tool: ${name}\n${z.prettifyError(parsed.error)}` };
      }
      let grant: ToolGrant | undefined;
      return {
        ok: true,
        invocation: {
          tool,
          arguments: parsed.data,
          access: () => options.access?.(parsed.data) ?? {},
          preview: async (context) => options.preview?.(parsed.data, context),
          grant(terms) {
            grant = terms;
          },
          run: (context) => run(parsed.data, { ...context, grant }),
        },
      };
    },
  };
  return tool;
}

/** Mends two slips that models often make: null for an argument that is left out, and quotes around `5` or `true`. */
function parseArguments<Schema extends z.ZodType>(
  schema: Schema,
  args: unknown,
): z.ZodSafeParseResult<z.output<Schema>> {
  const parsed = schema.safeParse(args);
  if (parsed.success || typeof args !== "object" || args === null || Array.isArray(args)) return parsed;
  const wrong = new Set(parsed.error.issues.map(({ path }) => path[0]));
  const mended = Object.entries(args).flatMap(([name, value]) => {
    if (!wrong.has(name)) return [[name, value]];
    if (value === null) return [];
    return [[name, typeof value === "string" && /^(true|false|0|-?[1-9]\d*)$/.test(value) ? JSON.parse(value) : value]];
  });
  const second = schema.safeParse(Object.fromEntries(mended));
  return second.success ? second : parsed;
}

function toJsonSchema(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _dialect, ...jsonSchema } = z.toJSONSchema(schema, {
    io: "input",
    // zod bounds every integer by the safe range, which costs tokens and tells the model nothing.
    override({ jsonSchema: part }) {
      if (part.minimum === Number.MIN_SAFE_INTEGER) delete part.minimum;
      if (part.maximum === Number.MAX_SAFE_INTEGER) delete part.maximum;
    },
  });
  return jsonSchema;
}
