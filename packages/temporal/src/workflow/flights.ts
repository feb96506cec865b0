import type { StageOrder } from "@attractor/pipeline/internal/engine";
import { CancellationScope, isCancellation, log } from "@temporalio/workflow";
import type { Answer, Launch, StageReport } from "../protocol.js";
import { beside, causeOf, stageOn } from "./activities.js";
import { jobOf } from "./journal.js";
import type { Standing } from "./standing.js";

/** How an activity ended: with a report, with a fault that outlasted its retries, or with neither if it was stopped. */
export interface Landing {
  readonly order: StageOrder;
  readonly answers: readonly Answer[];
  readonly report?: StageReport;
  readonly fault?: string;
}

interface Flight {
  readonly scope: CancellationScope;
  readonly answers: readonly Answer[];
}

/** The stages that workers have, or are about to take. */
export class Flights {
  readonly #standing: Standing;
  readonly #flights = new Map<number, Flight>();
  readonly #landings: Landing[] = [];

  constructor(standing: Standing) {
    this.#standing = standing;
  }

  get areAllDown(): boolean {
    return this.#flights.size === 0;
  }

  get hasLanding(): boolean {
    return this.#landings.length > 0;
  }

  get isOneStopping(): boolean {
    return [...this.#flights.values()].some(({ scope }) => scope.consideredCancelled);
  }

  /** An answer is with one stage at a time, so that it is used once. */
  holds(answer: Answer): boolean {
    return [...this.#flights.values()].some(({ answers }) => answers.includes(answer));
  }

  launch(order: StageOrder, answers: readonly Answer[], timeIsUp: boolean): void {
    const standing = this.#standing;
    const launch: Launch = { run: standing.run, cursor: order.cursor, launch: ++standing.launches };
    const job = { ...jobOf(standing), ...launch, serial: order.serial, answers, timeIsUp };
    const runStage = stageOn(standing.pipeline.nodes.get(order.node)?.queue, order.node, standing);
    const scope = new CancellationScope();
    this.#flights.set(order.serial, { scope, answers });
    void scope
      .run(() => runStage(job))
      .then(
        (report) => ({ report }),
        async (error: unknown) => {
          await fenceOff(launch);
          return isCancellation(error) ? {} : { fault: causeOf(error) };
        },
      )
      .then((ending) => this.#landings.push({ order, answers, ...ending }));
  }

  stop(serial: number): void {
    this.#flights.get(serial)?.scope.cancel();
  }

  stopAll(): void {
    for (const { scope } of this.#flights.values()) scope.cancel();
  }

  takeLanding(): Landing | undefined {
    const landing = this.#landings.shift();
    if (landing) this.#flights.delete(landing.order.serial);
    return landing;
  }
}

/** If the remote cannot be reached the run goes on, since the cursor's next push is a fence as well. */
function fenceOff(launch: Launch): Promise<void> {
  return beside.fenceOff(launch).catch((error: unknown) => log.warn(`No fence could be set: ${causeOf(error)}`));
}
