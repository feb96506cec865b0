// A real MCP server, on the official SDK. Run as a program, it speaks over stdio and writes its pid to $PID_FILE.
import { writeFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

export const awkwardNames = ["a.b", "a/b", `${"long".repeat(20)}1`, `${"long".repeat(20)}2`];

const plain = (name) => ({ name, inputSchema: { type: "object", properties: { text: { type: "string" } } } });
const firstPage = ["echo", "fail", "picture", "environment", "crash"].map(plain);
const secondPage = [
  ...awkwardNames.map(plain),
  { name: "either", inputSchema: { type: "object", anyOf: [{ required: ["a"] }] } },
  { name: "scalar", inputSchema: { type: "string" } },
];

function pngOfHeight(height = 1) {
  const png = Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
    "base64",
  );
  png.writeUInt32BE(height, 20);
  return png.toString("base64");
}

function answer({ name, arguments: args }) {
  if (name === "crash") process.exit(1);
  if (name === "picture")
    return { content: [{ type: "image", data: pngOfHeight(args.height), mimeType: "image/jpeg" }] };
  const text = name === "environment" ? JSON.stringify(process.env) : `${name} got ${args.text}`;
  return { content: [{ type: "text", text }], isError: name === "fail" };
}

export function createServer() {
  const server = new Server({ name: "test", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) =>
    params?.cursor ? { tools: secondPage } : { tools: firstPage, nextCursor: "2" },
  );
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => answer(params));
  return server;
}

if (process.argv[1] === import.meta.filename) {
  console.log("A line that is not MCP, as careless servers print.");
  if (process.env.PID_FILE) writeFileSync(process.env.PID_FILE, String(process.pid));
  // Like many real servers, it outlives the end of its input.
  setInterval(() => {}, 1000);
  await createServer().connect(new StdioServerTransport());
}
