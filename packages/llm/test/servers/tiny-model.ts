// Writes a 400 KB llama model in GGUF whose weights are a script: whatever it is asked, it says the same pieces and stops.

const WIDTH = 64;
const [U32, I32, F32, BOOL, STRING, ARRAY] = [4, 5, 6, 7, 8, 9];
const [NORMAL, UNKNOWN, CONTROL, BYTE] = [1, 2, 3, 6];

const CHAT_TEMPLATE = `
{%- if tools %}{{ '<|im_start|>system\\n<tools>' }}{%- for tool in tools %}{{ '\\n' + tool | tojson }}{%- endfor %}{{ '\\n</tools><|im_end|>\\n' }}{%- endif %}
{%- for message in messages %}
{{- '<|im_start|>' + message.role + '\\n' + (message.content or '') }}
{%- for call in message.tool_calls or [] %}
{{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' + call.function.arguments | tojson + '}\\n</tool_call>' }}
{%- endfor %}
{{- '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{%- endif %}`.trim();

export const OLLAMA_TEMPLATE = `{{ if .Tools }}<|im_start|>system
{{ range .Tools }}{{ .Function }}{{ end }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

const bytesOf = (Type, ...values) => Buffer.from(new Type(values).buffer);
const u32 = (value) => bytesOf(Uint32Array, value);
const u64 = (value) => bytesOf(BigUint64Array, BigInt(value));
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const ENCODERS = {
  [U32]: u32,
  [I32]: (value) => bytesOf(Int32Array, value),
  [F32]: (value) => bytesOf(Float32Array, value),
  [BOOL]: (value) => Buffer.of(value ? 1 : 0),
  [STRING]: string,
};

function field([name, type, value]) {
  const head = Array.isArray(value) ? [u32(ARRAY), u32(type), u64(value.length)] : [u32(type)];
  return Buffer.concat([string(name), ...head, ...[value].flat().map((item) => ENCODERS[type](item))]);
}

function vocabulary(pieces) {
  const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  return [
    ["<unk>", UNKNOWN],
    ["<|im_start|>", CONTROL],
    ["<|im_end|>", CONTROL],
    ...range(256, (byte) => [`<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`, BYTE]),
    ...[...range(95, (index) => String.fromCharCode(32 + index)), ...pieces].map((text) => [
      text.replaceAll(" ", "▁"),
      NORMAL,
    ]),
  ];
}

/**
 * The one block is all zeros, so the next token depends only on the last. Piece n lights up dimension n + 1 and every
 * other token dimension 0; the output matrix maps dimension n to piece n, and the last dimension to the end of the turn.
 */
function tensors(tokenCount, pieceCount) {
  const firstPiece = tokenCount - pieceCount;
  const embedding = new Float32Array(tokenCount * WIDTH);
  const output = new Float32Array(tokenCount * WIDTH);
  for (let token = 0; token < tokenCount; token++) embedding[token * WIDTH + Math.max(0, token - firstPiece + 1)] = 1;
  for (let piece = 0; piece < pieceCount; piece++) output[(firstPiece + piece) * WIDTH + piece] = 10;
  output[2 * WIDTH + pieceCount] = 10;
  const norms = ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"];
  const blanks = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"];
  return [
    ["token_embd", [WIDTH, tokenCount], embedding],
    ["output", [WIDTH, tokenCount], output],
    ...norms.map((name) => [name, [WIDTH], new Float32Array(WIDTH).fill(1)]),
    ...blanks.map((name) => [`blk.0.${name}`, [WIDTH, WIDTH], new Float32Array(WIDTH * WIDTH)]),
  ];
}

export function tinyModel(pieces, contextLength) {
  const tokens = vocabulary(pieces);
  const fields = [
    ["general.architecture", STRING, "llama"],
    ["general.file_type", U32, 0],
    ["llama.context_length", U32, contextLength],
    ["llama.embedding_length", U32, WIDTH],
    ["llama.feed_forward_length", U32, WIDTH],
    ["llama.block_count", U32, 1],
    ["llama.attention.head_count", U32, 1],
    ["llama.attention.head_count_kv", U32, 1],
    ["llama.attention.layer_norm_rms_epsilon", F32, 1e-5],
    ["tokenizer.ggml.model", STRING, "llama"],
    ["tokenizer.ggml.tokens", STRING, tokens.map(([text]) => text)],
    ["tokenizer.ggml.token_type", I32, tokens.map(([, type]) => type)],
    ["tokenizer.ggml.scores", F32, tokens.map(() => 0)],
    ["tokenizer.ggml.bos_token_id", U32, 1],
    ["tokenizer.ggml.eos_token_id", U32, 2],
    ["tokenizer.ggml.add_bos_token", BOOL, false],
    ["tokenizer.ggml.add_space_prefix", BOOL, false],
    ["tokenizer.chat_template", STRING, CHAT_TEMPLATE],
  ];
  const weights = tensors(tokens.length, pieces.length);
  let offset = 0;
  const directory = weights.flatMap(([name, shape, data]) => {
    offset += data.byteLength;
    return [string(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset - data.byteLength)];
  });
  const head = Buffer.concat([
    Buffer.from("GGUF"),
    u32(3),
    u64(weights.length),
    u64(fields.length),
    ...fields.map(field),
    ...directory,
  ]);
  const padding = Buffer.alloc((32 - (head.length % 32)) % 32);
  return Buffer.concat([head, padding, ...weights.map(([, , data]) => Buffer.from(data.buffer))]);
}
