/** The name of a shape or a class is in lower case. */
export interface Selector {
  readonly type: "all" | "shape" | "class" | "id";
  readonly name: string;
}

export interface StyleRule {
  readonly selectors: readonly Selector[];
  readonly declarations: readonly { readonly property: string; readonly value: string }[];
}

/** The node attributes that a stylesheet may set. */
export const styleProperties: readonly string[] = ["llm_model", "llm_provider", "reasoning_effort", "agent"];
