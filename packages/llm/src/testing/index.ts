export type { Script, ScriptContext, ScriptedFailure, ScriptedReply } from "./script.js";
export { type ScriptedClient, scriptedClient } from "./scripted-client.js";
