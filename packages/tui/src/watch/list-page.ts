import type { ListedRun } from "@attractor/pipeline";
import { shownStatus } from "@attractor/pipeline/internal/fold";
import type { Key } from "../input/keys.js";
import type { Frame } from "../terminal/screen.js";
import { ago, costLabel } from "../text/format.js";
import { padEnd, wrap } from "../text/width.js";
import { oneLine, rule, statusLabel } from "./labels.js";
import type { Hint, Page, PageHost } from "./page.js";
import { canBeCancelled, offerToCancel } from "./page.js";
import { RunPage } from "./run-page.js";
import { RunWindow } from "./run-window.js";
import { stepOf } from "./scrolling.js";

const MOST_COUNTED = 20;
/** The title, the column heads and the rule. */
const FIXED_ROWS = 3;

interface Column {
  readonly title: string;
  readonly width: number;
  /** It is left out of a narrower window. */
  readonly needs: number;
  cell(run: ListedRun): string;
}

/** The runs, newest first; or only those that wait for an answer. */
export class ListPage implements Page {
  readonly #host: PageHost;
  #window: RunWindow;
  #waiting = 0;

  constructor(host: PageHost) {
    this.#host = host;
    this.#window = new RunWindow(host.runs, false);
  }

  get hints(): Hint[] {
    const { selected, onlyWaiting } = this.#window;
    const hints: (Hint | false | undefined)[] = [
      selected && ["↑↓", "move"],
      selected && ["enter", "open"],
      selected && selected.openQuestions > 0 && ["a", "answer"],
      selected && canBeCancelled(selected.status) && ["c", "cancel"],
      ["w", onlyWaiting ? "all runs" : "waiting only"],
      ["q", "quit"],
    ];
    return hints.filter((hint) => !!hint);
  }

  async load(): Promise<void> {
    if (this.#window.height === 0) return;
    await this.#window.load();
    this.#waiting = (await this.#host.runs.list({ waiting: true, limit: MOST_COUNTED + 1 })).length;
  }

  draw(height: number): Frame {
    const { canvas } = this.#host;
    const { paint, width } = canvas;
    const window = this.#window;
    if (window.resize(height - FIXED_ROWS)) void this.#host.load();
    if (!window.isLoaded) return { rows: [this.#title()] };
    if (window.runs.length === 0) {
      const lack = window.onlyWaiting
        ? "No run waits for an answer."
        : "There are no runs yet. Start one with: attractor run pipeline.dot";
      return { rows: [this.#title(), "", ...wrap(lack, width)] };
    }
    const columns = this.#columns().filter(({ needs }) => needs <= width);
    const line = (cell: (column: Column) => string): string =>
      columns.map((column) => `${padEnd(cell(column), column.width)}  `).join("");
    const rows = window.runs.map((run) => {
      const name = oneLine(`${run.simulate ? "(simulated) " : ""}${[run.name, run.goal].filter(Boolean).join(": ")}`);
      const cells = line(({ cell }) => cell(run));
      return run === window.selected ? `${paint("cyan", "❯")} ${cells}${paint("bold", name)}` : `  ${cells}${name}`;
    });
    const heads = paint("dim", `  ${line(({ title }) => title)}PIPELINE`);
    const gap = Array.from({ length: height - FIXED_ROWS - rows.length }, () => "");
    return { rows: [this.#title(), heads, ...rows, ...gap, rule(window.place, canvas)] };
  }

  async press(key: Key): Promise<void> {
    const { selected, onlyWaiting, height } = this.#window;
    const step = stepOf(key, height);
    const pressed = key.text ?? key.name;
    if (step !== undefined) await this.#window.move(step);
    else if (key.pasted) return;
    else if (pressed === "q") this.#host.quit();
    else if (pressed === "w" || (pressed === "escape" && onlyWaiting)) {
      this.#window = new RunWindow(this.#host.runs, !onlyWaiting, height);
      await this.#window.load();
    } else if (selected && pressed === "c" && canBeCancelled(selected.status)) {
      offerToCancel(this.#host, selected.runId, selected.name);
    } else if (selected && (pressed === "enter" || pressed === "right" || pressed === "a")) {
      const page = new RunPage(this.#host, await this.#host.runs.read(selected.runId));
      await this.#host.open(page);
      if (pressed === "a") await page.press(key);
    }
  }

  #title(): string {
    const { paint } = this.#host.canvas;
    const count = this.#waiting > MOST_COUNTED ? `${MOST_COUNTED}+` : this.#waiting;
    const call = count === 0 ? "" : `? ${count} ${count === 1 ? "waits" : "wait"} for an answer`;
    return `${paint("bold", this.#window.onlyWaiting ? "Waiting runs" : "Runs")}  ${paint("yellow", call)}`;
  }

  #columns(): Column[] {
    const { canvas } = this.#host;
    const idWidth = Math.max(...this.#window.runs.map(({ runId }) => runId.length));
    const status = (run: ListedRun): string => statusLabel(shownStatus(run.status, run.openQuestions), canvas);
    return [
      { title: "STATUS", width: 13, needs: 0, cell: status },
      { title: "RUN", width: idWidth, needs: 60 + idWidth, cell: ({ runId }) => canvas.paint("dim", runId) },
      { title: "STARTED", width: 8, needs: 55, cell: ({ startedAt }) => ago(startedAt) },
      { title: "    COST", width: 8, needs: 40, cell: (run) => costLabel(run).padStart(8) },
    ];
  }
}
