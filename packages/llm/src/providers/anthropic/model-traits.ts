import type { ReasoningEffort, ToolChoice } from "../../model/request.js";

/** What a Claude model takes. Sending anything else is a 400. */
export interface Traits {
  thinking: "none" | "budget" | "adaptive";
  /** The values of `output_config.effort`, and "none" if thinking can be turned off. */
  efforts: readonly ReasoningEffort[];
  sampling: boolean;
  forcedTool: boolean;
  structuredOutput: boolean;
  /** A conversation may end with the start of its reply. */
  prefill: boolean;
  /** Its thinking comes as empty text unless a summary is asked for. */
  hidesThinking: boolean;
  /** Its thinking blocks are refused once anything before them has changed. */
  bindsThinking: boolean;
  maxOutput: number;
}

const ALL: ReasoningEffort[] = ["low", "medium", "high", "xhigh", "max"];

const CLAUDE_4_5: Traits = {
  thinking: "budget",
  efforts: [],
  sampling: true,
  forcedTool: true,
  structuredOutput: true,
  prefill: true,
  hidesThinking: false,
  bindsThinking: false,
  maxOutput: 64_000,
};
const CLAUDE_4: Traits = { ...CLAUDE_4_5, structuredOutput: false, maxOutput: 32_000 };
const CLAUDE_4_6: Traits = {
  ...CLAUDE_4_5,
  thinking: "adaptive",
  efforts: ["none", "low", "medium", "high", "max"],
  prefill: false,
};
const CLAUDE_4_7: Traits = { ...CLAUDE_4_6, efforts: ["none", ...ALL], sampling: false, hidesThinking: true };
const NEWEST: Traits = { ...CLAUDE_4_7, efforts: ALL, forcedTool: false, bindsThinking: true, maxOutput: 128_000 };

/** Another maker's model behind this protocol. */
const NOT_CLAUDE: Traits = { ...CLAUDE_4, maxOutput: 8192 };

const BY_NAME: [RegExp, Traits][] = [
  [/^3-7-/, CLAUDE_4],
  [/^3-5-/, { ...NOT_CLAUDE, thinking: "none" }],
  [/^3-/, { ...NOT_CLAUDE, thinking: "none", maxOutput: 4096 }],
  [/^(opus|sonnet)-4(-[01])?$/, CLAUDE_4],
  [/^(haiku|sonnet)-4-5$/, CLAUDE_4_5],
  [/^opus-4-5$/, { ...CLAUDE_4_5, efforts: ["low", "medium", "high"] }],
  [/^(opus|sonnet)-4-6$/, CLAUDE_4_6],
  [/^(opus-4-[78]|sonnet-5|opus-5|haiku-5-5)$/, CLAUDE_4_7],
  [/^(fable|mythos)-5$/, { ...CLAUDE_4_7, efforts: ALL }],
];

/** A Claude that is not listed is taken to be like the newest. */
export function traitsOf(model: string): Traits {
  const name = /claude-(.+?)([-@]\d{8}.*|-latest)?$/.exec(model)?.[1]?.replace(".", "-");
  if (name === undefined) return NOT_CLAUDE;
  return BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? NEWEST;
}

export function takesToolChoice(model: string, mode: ToolChoice["mode"]): boolean {
  return mode === "auto" || mode === "none" || traitsOf(model).forcedTool;
}
