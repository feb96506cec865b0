import * as z from "zod";
import { runStatus } from "./requests.js";

const diagnostic = z
  .object({
    rule: z.string(),
    severity: z.enum(["error", "warning", "info"]),
    message: z.string(),
    fix: z.string(),
    file: z.string(),
    line: z.int(),
    column: z.int(),
    excerpt: z.string(),
    excerptColumn: z.int(),
    nodeId: z.string().optional(),
    edge: z.array(z.string()).readonly().optional(),
  })
  .meta({ id: "Diagnostic" });

export const validation = z.object({
  ok: z.boolean(),
  nodes: z.int(),
  edges: z.int(),
  diagnostics: z.array(diagnostic).readonly(),
  variables: z.array(z.object({ name: z.string(), defaultValue: z.string().optional() })),
  svg: z.string().optional().describe("Absent after a syntax error, or with `drawingProblem`"),
  drawingProblem: z.string().optional(),
});

export const started = z.object({ id: z.string(), status: runStatus, diagnostics: z.array(diagnostic).readonly() });

const fieldProblem = z.object({
  rule: z.literal("request"),
  severity: z.literal("error"),
  message: z.string(),
  field: z.string(),
});

export const refusal = z
  .object({
    error: z.string().describe("What happened, and what to do next"),
    code: z.enum([
      "bad_request",
      "unauthorized",
      "forbidden",
      "not_found",
      "method_not_allowed",
      "conflict",
      "too_large",
      "invalid_pipeline",
      "not_ready",
      "unavailable",
      "internal",
    ]),
    diagnostics: z
      .array(z.union([diagnostic, fieldProblem]))
      .readonly()
      .optional(),
  })
  .meta({ id: "Refusal" });

/** What is wrong with a pipeline, and its drawing. */
export type Validation = z.infer<typeof validation>;
/** A run that was started, forked or queued, and its pipeline's warnings. */
export type Started = z.infer<typeof started>;
/** Why a request was refused. */
export type Refusal = z.infer<typeof refusal>;
