// This module loads less than undici's entry does, and leaves the global dispatcher alone. The version is pinned.
declare module "undici/lib/dispatcher/agent.js" {
  export { Agent as default } from "undici";
}
