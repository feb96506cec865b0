import { randomBytes } from "node:crypto";

/** A journal id. It is random from its first character, so that a short prefix names it. */
export function newId(): string {
  return randomBytes(7).toString("hex");
}
