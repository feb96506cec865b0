import { isFailure } from "../../../engine/outcome.js";
import { type CursorView, RunPreview } from "../../../engine/preview.js";
import type { StageOrder } from "../../../engine/protocol.js";
import { nodeOf } from "../../../language/graph/edges.js";
import type { Pipeline } from "../../../language/graph/pipeline.js";
import { type Possibility, PossibleOutcomes } from "../../outcomes/possible-outcomes.js";
import { Abstraction } from "./abstraction.js";
import type { Move, Position } from "./move.js";
import { MoveBuilder } from "./move-builder.js";
import { WorkLimit } from "./work-limit.js";

/** The positions that a pipeline can get into, and the moves between them, as the engine works them out on demand. */
export class Positions {
  readonly pipeline: Pipeline;
  readonly abstraction: Abstraction;
  /** One move for each value of the variables that matters before any stage has run. */
  readonly openings: readonly Move[];
  readonly #outcomes: PossibleOutcomes;
  readonly #limit: WorkLimit;
  readonly #byIdentity = new Map<string, Position>();
  readonly #moves = new Map<Position, readonly Move[]>();
  readonly #turnsBack = new Map<string, Move>();
  readonly #hasRestarts: boolean;

  constructor(pipeline: Pipeline, mostSteps: number) {
    this.pipeline = pipeline;
    this.#limit = new WorkLimit(mostSteps);
    this.#outcomes = new PossibleOutcomes(pipeline);
    this.abstraction = new Abstraction(pipeline, this.#outcomes);
    this.#hasRestarts = pipeline.edges.some(({ loopRestart }) => loopRestart);
    const { variables } = pipeline;
    const inputs = this.#outcomes.assignments(nodeOf(pipeline, pipeline.start), (key) => Object.hasOwn(variables, key));
    this.openings = [{}, ...inputs].map((values) => {
      const builder = new MoveBuilder(new RunPreview({ ...pipeline, variables: { ...variables, ...values } }));
      builder.start();
      return { ...this.#complete(builder), variables: builder.run.pipeline.variables };
    });
  }

  /** Whether every move that was asked for has been listed. */
  get complete(): boolean {
    return this.#outcomes.complete && !this.#limit.exhausted;
  }

  /** Whether the moves that are listed for each position are all that it has. */
  get exhaustive(): boolean {
    return this.#outcomes.complete;
  }

  /** Undefined once the limit is spent. Of moves with one effect, only the first is kept. */
  movesFrom(position: Position): readonly Move[] | undefined {
    const known = this.#moves.get(position);
    if (known) return known;
    const moves = new Map<string, Move>();
    for (const order of this.#nextToFinish(position.run.cursor(), false)) {
      for (const possibility of this.#outcomes.of(order)) {
        if (!this.#limit.spend(position.run.cursorCount)) return undefined;
        const builder = this.#playFrom(position);
        this.#finish(builder, order, possibility);
        const move = this.#complete(builder);
        const effect = effectOf(move);
        if (!moves.has(effect)) moves.set(effect, move);
      }
    }
    this.#moves.set(position, [...moves.values()]);
    return this.#moves.get(position);
  }

  /** The move from an exit when this is the first gate that is unsatisfied. */
  turnBack(position: Position, gate: string): Move {
    const key = `${position.id} ${gate}`;
    const known = this.#turnsBack.get(key);
    if (known) return known;
    const builder = this.#playFrom(position);
    for (const exit of position.run.running) builder.turnBack(exit, gate);
    const move = this.#complete(builder);
    this.#turnsBack.set(key, move);
    return move;
  }

  #playFrom({ run }: Position): MoveBuilder {
    return new MoveBuilder(this.abstraction.copy(run));
  }

  #finish(builder: MoveBuilder, order: StageOrder, possibility: Possibility): void {
    builder.finish(order, possibility, !this.abstraction.countsRetries(nodeOf(this.pipeline, order.node)));
  }

  /** Plays on through the stages that have no choice, such as diamonds, but not round and round them. */
  #complete(builder: MoveBuilder): Move {
    const passed = new Set<string>();
    const isForced = (order: StageOrder): boolean =>
      this.#passesOn(order) && !passed.has(`${order.cursor} ${order.node}`) && this.#outcomes.of(order).length === 1;
    for (let order = builder.run.running.find(isForced); order; order = builder.run.running.find(isForced)) {
      passed.add(`${order.cursor} ${order.node}`);
      this.#limit.spend();
      for (const possibility of this.#outcomes.of(order)) this.#finish(builder, order, possibility);
    }
    const { move } = builder;
    return move.ending ? move : { ...move, to: this.#positionOf(builder) };
  }

  #passesOn({ node, given, gather }: StageOrder): boolean {
    const { type } = nodeOf(this.pipeline, node);
    if (!given || type === "start") return false;
    return type === "exit" ? isFailure(given.status) : type !== "parallel" || gather !== undefined;
  }

  #positionOf({ run }: MoveBuilder): Position {
    const { pipeline } = run;
    const main = run.cursor();
    // A restart brings the variables back as they were given.
    const identity = JSON.stringify([
      main && this.abstraction.identityOf(main),
      this.#hasRestarts && pipeline.variables,
      run.gatesOfItems,
    ]);
    const known = this.#byIdentity.get(identity);
    if (known) return known;
    const order = main?.order;
    const stage = order && !order.gather && !isFailure(order.given?.status ?? "success") ? order.node : undefined;
    const atExit = stage !== undefined && nodeOf(pipeline, stage).type === "exit";
    const position = { id: this.#byIdentity.size, run, stage, atExit };
    this.#byIdentity.set(identity, position);
    return position;
  }

  /** Branches do not see each other, so one order stands for all, except in a race. */
  #nextToFinish(cursor: CursorView | undefined, inRace: boolean): StageOrder[] {
    if (!cursor?.fork) return cursor?.order ? [cursor.order] : [];
    const racing = inRace || nodeOf(this.pipeline, cursor.node).parallel.joinPolicy === "first_success";
    return cursor.fork.branches
      .slice(0, racing ? undefined : 1)
      .flatMap((branch) => this.#nextToFinish(branch, racing));
  }
}

function effectOf({ stages, gates, to, ending, edges }: Move): string {
  const routes = stages.map(({ node, lane, status, deliberate, stuck }) => {
    const failed = status !== undefined && isFailure(status);
    return [node, lane, failed, failed && deliberate, stuck !== undefined];
  });
  return JSON.stringify([to?.id, ending, edges, gates, routes]);
}
