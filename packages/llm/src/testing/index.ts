export type { Script, ScriptContext, ScriptedFailure, ScriptedReply } from "./script.js";
export { type ScriptedClient, scriptedClient } from "./scripted-client.js";
export { type ReceivedRequest, type ScriptedServer, startScriptedServer } from "./scripted-server.js";
