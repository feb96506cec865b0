import { Client } from "../client/client.js";

let defaultClient: Client | undefined;

/** Sets the client that calls without one use. Undefined goes back to one made from the environment. */
export function setDefaultClient(client: Client | undefined): void {
  defaultClient = client;
}

/** The client that calls without one use. It is made from the environment when first needed. */
export function getDefaultClient(): Client {
  defaultClient ??= Client.fromEnv();
  return defaultClient;
}
