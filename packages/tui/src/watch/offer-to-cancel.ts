import type { RunStatus } from "@attractor/pipeline";
import { shorten } from "../text/figures.js";
import type { PageHost } from "./page.js";

const NAME_LENGTH = 30;

export function canBeCancelled(status: RunStatus): boolean {
  return status !== "success" && status !== "fail" && status !== "cancelled";
}

/** Cancels a run if the user confirms. */
export function offerToCancel(host: PageHost, id: string, name: string): void {
  host.confirm(`Cancel ${shorten(name, NAME_LENGTH)} ${id}? It can be resumed afterwards.`, async () => {
    host.say("yellow", `Waiting for ${id} to stop…`);
    const { status } = await host.service.cancel(id, host.signal);
    if (status === "cancelled") host.say("green", `Cancelled. To go on with it: attractor resume ${id}`);
    else host.say("yellow", `Run ${id} had already ended: ${status}.`);
  });
}
