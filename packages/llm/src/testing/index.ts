export type { Script, ScriptContext, ScriptedReply } from "./script.js";
export { type ScriptedClient, scriptedClient } from "./scripted-client.js";
export { type ReceivedRequest, type ScriptedServer, startScriptedServer } from "./scripted-server.js";
export type { ScriptedFailure } from "./wire-formats/wire-format.js";
