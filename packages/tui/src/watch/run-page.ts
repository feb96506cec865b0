import type { RunReport } from "@attractor/pipeline";
import { unansweredQuestions } from "@attractor/pipeline/internal";
import { shownStatus } from "@attractor/pipeline/internal/fold";
import type { Key } from "../input/keys.js";
import { costLabel, formatDuration } from "../text/format.js";
import { clip, widthOf } from "../text/width.js";
import { Activity } from "./activity.js";
import { oneLine, rule, statusLabel } from "./labels.js";
import type { Hint, Page, PageHost } from "./page.js";
import { canBeCancelled, offerToCancel } from "./page.js";
import { QuestionPage } from "./question-page.js";
import { type Row, runRows } from "./run-rows.js";
import { Scroll, stepOf } from "./scrolling.js";

const LEAST_NAME_WIDTH = 8;

/** One run. It follows the newest stage unless the user has scrolled away from it. */
export class RunPage implements Page {
  readonly #host: PageHost;
  readonly #activity: Activity;
  readonly #scroll = new Scroll("end");
  #run: RunReport;
  #laidOut: { readonly width: number; readonly rows: readonly Row[] } | undefined;

  constructor(host: PageHost, run: RunReport) {
    this.#host = host;
    this.#run = run;
    this.#activity = new Activity(host.runs, run.runId);
  }

  get hints(): Hint[] {
    const hints: (Hint | false)[] = [
      unansweredQuestions(this.#run).length > 0 && ["a", "answer"],
      canBeCancelled(this.#run.status) && ["c", "cancel"],
      ["↑↓", "scroll"],
      ["esc", "runs"],
      ["q", "quit"],
    ];
    return hints.filter((hint) => !!hint);
  }

  async load(): Promise<void> {
    const run = await this.#host.runs.read(this.#run.runId);
    await this.#activity.loadCommands(run);
    this.#run = run;
    this.#laidOut = undefined;
    if (this.#run.status === "running") this.#host.attempt(() => this.#activity.follow());
  }

  draw(height: number): ReturnType<Page["draw"]> {
    const { canvas } = this.#host;
    const { width } = canvas;
    if (this.#laidOut?.width !== width) this.#laidOut = { width, rows: runRows(this.#run, this.#activity, canvas) };
    const rows = this.#scroll
      .view(this.#laidOut.rows, height - 2)
      .map((row) => (typeof row === "string" ? row : row()));
    return {
      rows: [this.#title(), rule(this.#scroll.place, canvas), ...rows],
      animated: this.#run.status === "running",
    };
  }

  async press(key: Key): Promise<void> {
    const { runId, name, status } = this.#run;
    const [question] = unansweredQuestions(this.#run);
    const step = stepOf(key, this.#scroll.height);
    const pressed = key.text ?? key.name;
    if (step !== undefined) this.#scroll.move(step);
    else if (key.pasted) this.#host.lock();
    else if (pressed === "q") this.#host.quit();
    else if (pressed === "escape" || pressed === "left") this.#host.close(this);
    else if (pressed === "c" && canBeCancelled(status)) offerToCancel(this.#host, runId, name);
    else if (question && (pressed === "a" || pressed === "enter")) {
      this.#scroll.move(Infinity);
      await this.#host.open(new QuestionPage(this.#host, runId, question));
    } else if (key.text !== undefined) this.#host.lock();
  }

  close(): void {
    this.#activity.close();
  }

  /** In a narrow window the id gives way first, and then the name. */
  #title(): string {
    const { canvas } = this.#host;
    const run = this.#run;
    const status = statusLabel(shownStatus(run.status, unansweredQuestions(run).length), canvas);
    const figures = `${status}  ${formatDuration(run.durationMs)}  ${run.simulate ? "simulated" : costLabel(run)}`;
    const name = clip(oneLine(run.name) || "Run", Math.max(LEAST_NAME_WIDTH, canvas.width - widthOf(figures) - 2));
    const title = `${canvas.paint("bold", name)}  ${figures}`;
    const gap = canvas.width - widthOf(title) - widthOf(run.runId);
    return gap < 2 ? title : `${title}${" ".repeat(gap)}${canvas.paint("dim", run.runId)}`;
  }
}
