import type { ItemDetail, Question, RunReport } from "@attractor/pipeline";
import { itemDetail, unansweredQuestions } from "@attractor/pipeline/internal";
import { shownStatus } from "@attractor/pipeline/internal/fold";
import type { Key } from "../input/keys.js";
import { costLabel, formatCost, formatDuration } from "../text/format.js";
import { clip, widthOf } from "../text/width.js";
import { itemTime } from "../views/item-text.js";
import { nestedStages, type Work } from "../views/stage-text.js";
import { Activity } from "./activity.js";
import { ItemsPage, type RunFan } from "./items-page.js";
import { oneLine, rule, statusLabel } from "./labels.js";
import type { Hint, Page, PageHost } from "./page.js";
import { canBeCancelled, offerToCancel } from "./page.js";
import { QuestionPage } from "./question-page.js";
import { itemRows, type Row, runRows } from "./run-rows.js";
import { Scroll, stepOf } from "./scrolling.js";

const LEAST_NAME_WIDTH = 8;

/** One run, or one of its items. It follows the newest stage unless the user has scrolled away from it. */
export class RunPage implements Page {
  readonly #host: PageHost;
  readonly #activity: Activity;
  readonly #scroll = new Scroll("end");
  #run: RunReport;
  #item: ItemDetail | undefined;
  #hasItems = false;
  #laidOut: { readonly width: number; readonly rows: readonly Row[] } | undefined;

  constructor(host: PageHost, run: RunReport, item?: string) {
    this.#host = host;
    this.#run = run;
    this.#item = item === undefined ? undefined : itemDetail(run, item);
    this.#activity = new Activity(host.runs, run.runId);
  }

  get hints(): Hint[] {
    const hints: (Hint | false)[] = [
      this.#questions.length > 0 && ["a", "answer"],
      this.#hasItems && ["i", "items"],
      this.#canCancel && ["c", "cancel"],
      ["↑↓", "scroll"],
      ["esc", this.#item ? "items" : "runs"],
      ["q", "quit"],
    ];
    return hints.filter((hint) => !!hint);
  }

  async load(): Promise<void> {
    const { run, item } = await this.#read();
    await this.#activity.loadCommands(item ?? run);
    this.#run = run;
    this.#item = item;
    this.#hasItems = listsOf(item ?? run).length > 0;
    this.#laidOut = undefined;
    if ((item ?? run).status === "running") this.#host.attempt(() => this.#activity.follow());
  }

  draw(height: number): ReturnType<Page["draw"]> {
    const { canvas } = this.#host;
    const { width } = canvas;
    if (this.#laidOut?.width !== width) this.#laidOut = { width, rows: this.#rows() };
    const rows = this.#scroll
      .view(this.#laidOut.rows, height - 2)
      .map((row) => (typeof row === "string" ? row : row()));
    return {
      rows: [this.#title(), rule(this.#scroll.place, canvas), ...rows],
      animated: this.#run.status === "running",
    };
  }

  async press(key: Key): Promise<void> {
    const { runId, name } = this.#run;
    const [question] = this.#questions;
    const step = stepOf(key, this.#scroll.height);
    const pressed = key.text ?? key.name;
    if (step !== undefined) this.#scroll.move(step);
    else if (key.pasted) this.#host.lock();
    else if (pressed === "q") this.#host.quit();
    else if (pressed === "escape" || pressed === "left") this.#host.close(this);
    else if (pressed === "c" && this.#canCancel) offerToCancel(this.#host, runId, name);
    else if (pressed === "i" && this.#hasItems) await this.#host.open(this.#itemsPage());
    else if (question && (pressed === "a" || pressed === "enter")) {
      this.#scroll.move(Infinity);
      await this.#host.open(new QuestionPage(this.#host, runId, question));
    } else if (key.text !== undefined) this.#host.lock();
  }

  close(): void {
    this.#activity.close();
  }

  get #questions(): readonly Question[] {
    return unansweredQuestions({ ...this.#run, questions: (this.#item ?? this.#run).questions });
  }

  /** On an item's page, the key would seem to cancel only the item. */
  get #canCancel(): boolean {
    return !this.#item && canBeCancelled(this.#run.status);
  }

  async #read(): Promise<{ run: RunReport; item?: ItemDetail }> {
    const run = await this.#host.runs.read(this.#run.runId);
    return { run, item: this.#item && itemDetail(run, this.#item.cursor) };
  }

  #rows(): Row[] {
    const { canvas } = this.#host;
    return this.#item
      ? itemRows(this.#run, this.#item, this.#activity, canvas)
      : runRows(this.#run, this.#activity, canvas);
  }

  #itemsPage(): ItemsPage {
    const host = this.#host;
    return new ItemsPage(
      host,
      () => this.#read().then(({ run, item }) => listsOf(item ?? run)),
      async (runId, { cursor }) => new RunPage(host, await host.runs.read(runId), cursor),
    );
  }

  /** In a narrow window the id gives way first, and then the name. */
  #title(): string {
    const { canvas } = this.#host;
    const [run, item] = [this.#run, this.#item];
    const status = statusLabel(shownStatus((item ?? run).status, this.#questions.length), canvas);
    const cost = item ? formatCost(item.costUsd) : costLabel(run);
    const figures = `${status}  ${item ? itemTime(item) : formatDuration(run.durationMs)}  ${run.simulate ? "simulated" : cost}`;
    const room = Math.max(LEAST_NAME_WIDTH, canvas.width - widthOf(figures) - 2);
    const name = clip(oneLine(item?.fullLabel ?? run.name) || "Run", room);
    const title = `${canvas.paint("bold", name)}  ${figures}`;
    const gap = canvas.width - widthOf(title) - widthOf(run.runId);
    return gap < 2 ? title : `${title}${" ".repeat(gap)}${canvas.paint("dim", run.runId)}`;
  }
}

function listsOf(work: Work): RunFan[] {
  return nestedStages(work).flatMap(({ runId, fan }) => (fan ? { runId, fan } : []));
}
