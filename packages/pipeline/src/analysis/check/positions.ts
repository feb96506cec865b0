import { isFailure } from "../../engine/outcome.js";
import { type CursorView, RunPreview } from "../../engine/preview.js";
import type { StageOrder } from "../../engine/protocol.js";
import { nodeOf } from "../../engine/routes.js";
import type { Pipeline } from "../../language/graph/pipeline.js";
import { type Possibility, PossibleOutcomes } from "../outcomes/possible-outcomes.js";
import { Abstraction } from "./abstraction.js";
import { Effort } from "./effort.js";
import type { Move, Position } from "./move.js";
import { Play } from "./play.js";

/** The positions that a pipeline can get into, and the moves between them, as the engine works them out on demand. */
export class Positions {
  readonly pipeline: Pipeline;
  readonly abstraction: Abstraction;
  /** One move for each value of the variables that matters before any stage has run. */
  readonly openings: readonly Move[];
  readonly #outcomes: PossibleOutcomes;
  readonly #effort: Effort;
  readonly #byIdentity = new Map<string, Position>();
  readonly #moves = new Map<Position, readonly Move[]>();
  readonly #turnsBack = new Map<string, Move>();
  readonly #hasRestarts: boolean;

  constructor(pipeline: Pipeline, mostSteps: number) {
    this.pipeline = pipeline;
    this.#effort = new Effort(mostSteps);
    this.#outcomes = new PossibleOutcomes(pipeline);
    this.abstraction = new Abstraction(pipeline, this.#outcomes);
    this.#hasRestarts = pipeline.edges.some(({ loopRestart }) => loopRestart);
    const { variables } = pipeline;
    const inputs = this.#outcomes.assignments(nodeOf(pipeline, pipeline.start), (key) => Object.hasOwn(variables, key));
    this.openings = [{}, ...inputs].map((values) => {
      const play = new Play(new RunPreview({ ...pipeline, variables: { ...variables, ...values } }));
      play.start();
      return { ...this.#complete(play), variables: play.run.pipeline.variables };
    });
  }

  /** Whether every move that was asked for has been listed. */
  get complete(): boolean {
    return this.#outcomes.complete && !this.#effort.exhausted;
  }

  /** Whether the moves that are listed for each position are all that it has. */
  get exhaustive(): boolean {
    return this.#outcomes.complete;
  }

  /** Undefined once the effort is spent. Of moves with one effect, only the first is kept. */
  movesFrom(position: Position): readonly Move[] | undefined {
    const known = this.#moves.get(position);
    if (known) return known;
    const moves = new Map<string, Move>();
    for (const order of this.#nextToFinish(position.run.cursor(), false)) {
      for (const possibility of this.#outcomes.of(order)) {
        if (!this.#effort.spend(position.run.cursorCount)) return undefined;
        const play = this.#playFrom(position);
        this.#finish(play, order, possibility);
        const move = this.#complete(play);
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
    const play = this.#playFrom(position);
    for (const exit of position.run.running) play.turnBack(exit, gate);
    const move = this.#complete(play);
    this.#turnsBack.set(key, move);
    return move;
  }

  #playFrom({ run }: Position): Play {
    return new Play(this.abstraction.copy(run));
  }

  #finish(play: Play, order: StageOrder, possibility: Possibility): void {
    play.finish(order, possibility, !this.abstraction.countsRetries(nodeOf(this.pipeline, order.node)));
  }

  /** Plays on through the stages that have no choice, such as diamonds, but not round and round them. */
  #complete(play: Play): Move {
    const passed = new Set<string>();
    const isForced = (order: StageOrder): boolean =>
      this.#passesOn(order) && !passed.has(`${order.cursor} ${order.node}`) && this.#outcomes.of(order).length === 1;
    for (let order = play.run.running.find(isForced); order; order = play.run.running.find(isForced)) {
      passed.add(`${order.cursor} ${order.node}`);
      this.#effort.spend();
      for (const possibility of this.#outcomes.of(order)) this.#finish(play, order, possibility);
    }
    const { move } = play;
    return move.ending ? move : { ...move, to: this.#positionOf(play) };
  }

  #passesOn({ node, given, gather }: StageOrder): boolean {
    const { type } = nodeOf(this.pipeline, node);
    if (!given || type === "start") return false;
    return type === "exit" ? isFailure(given.status) : type !== "parallel" || gather !== undefined;
  }

  #positionOf({ run }: Play): Position {
    const { pipeline } = run;
    const main = run.cursor();
    // A restart brings the variables back as they were given.
    const identity = JSON.stringify([
      main && this.abstraction.identityOf(main),
      this.#hasRestarts && pipeline.variables,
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

function effectOf({ acts, gates, to, ending, edges }: Move): string {
  const routes = acts.map(({ node, lane, status, deliberate, stuck }) => {
    const failed = status !== undefined && isFailure(status);
    return [node, lane, failed, failed && deliberate, stuck !== undefined];
  });
  return JSON.stringify([to?.id, ending, edges, gates, routes]);
}
