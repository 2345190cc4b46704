import type { EventSpan } from "../../../sim/metrics/run-result.js";
import { formatMoment } from "../format.js";
import { type Data, type Side, stepAt } from "./data.js";
import { element, select } from "./dom.js";
import { topology } from "./topology.js";

/** At normal speed a run of any length plays in this long. */
const PLAY_MS = 40_000;
const SPEEDS = [0.25, 1, 4];

/** The player. It keeps its place when other variants are chosen. */
export class Replay {
  private readonly button = element("button", "", "Play");
  private readonly slider = Object.assign(element("input"), { type: "range", min: "0", ariaLabel: "Time" });
  private readonly clock = element("span", "clock");
  private readonly faults = element("div", "faults");
  private readonly stage = element("div");
  private updates: ((atS: number) => void)[] = [];
  private atS: number | null = null;
  private speed = 1;
  private frameRequest: number | null = null;

  constructor(
    root: HTMLElement,
    private readonly data: Data,
  ) {
    const speeds = select(
      "Speed",
      SPEEDS.map((speed) => `${speed}×`),
      1,
      (at) => {
        this.speed = SPEEDS[at];
      },
    );
    const track = element("div", "scrubber", this.faults, this.slider);
    root.replaceChildren(element("div", "player", this.button, track, this.clock, speeds), this.stage);
    this.button.addEventListener("click", () => this.toggle());
    this.slider.addEventListener("input", () => this.seek(this.slider.valueAsNumber));
    this.slider.addEventListener("keydown", (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      this.toggle();
    });
  }

  show(sides: Side[]): void {
    const replays = sides.map(({ cell }) => cell.replay);
    const stepS = Math.min(...replays.map((replay) => replay.stepS));
    const lastS = Math.max(...replays.map((replay) => (replay.count - 1) * replay.stepS));
    Object.assign(this.slider, { max: String(Number(lastS.toPrecision(12))), step: String(stepS) });
    this.updates = [];
    this.stage.className = `sides sides-${sides.length}`;
    this.stage.replaceChildren(...sides.map((side) => this.column(side)));
    const faults = sides.flatMap(({ cell }) => cell.events).filter(({ fault, from_s }) => fault && from_s <= lastS);
    this.faults.replaceChildren(...faults.map((fault) => faultMark(fault, lastS)));
    // It opens a little way into the first fault: a healthy system says nothing, on a screen or on paper.
    const [first] = faults;
    const openingS = first ? first.from_s + (Math.min(first.to_s ?? lastS, lastS) - first.from_s) / 4 : lastS / 2;
    this.seek(Math.min(lastS, this.atS ?? openingS));
  }

  private column({ name, cell }: Side): HTMLElement {
    const { node, show } = topology(this.data, cell.replay);
    const now = element("small", "now");
    this.updates.push((atS) => {
      const frame = stepAt(cell.replay, atS);
      const active = cell.events.filter((event) => isActive(event, atS, cell.replay.stepS));
      now.textContent =
        frame === null
          ? "This run has ended"
          : active.length > 0
            ? `Now: ${active.map((event) => event.name).join(", ")}`
            : "";
      show(frame ?? cell.replay.count - 1);
    });
    const { runs } = this.data;
    const run = runs > 1 && element("small", "", `Run ${cell.worstRun + 1} of ${runs}, its worst`);
    return element(
      "div",
      "",
      element("div", "side-heading", name && element("h3", "", name), element("div", "node-head", run, now)),
      node,
    );
  }

  private seek(atS: number): void {
    this.atS = atS;
    this.slider.value = String(atS);
    const shownS = this.slider.valueAsNumber;
    this.clock.textContent = this.slider.ariaValueText = formatMoment(shownS);
    for (const update of this.updates) update(shownS);
  }

  private toggle(): void {
    if (this.frameRequest !== null) {
      cancelAnimationFrame(this.frameRequest);
      this.frameRequest = null;
      this.button.textContent = "Play";
      return;
    }
    if (this.slider.valueAsNumber >= Number(this.slider.max)) this.seek(0);
    this.button.textContent = "Pause";
    let beforeMs = performance.now();
    const advance = (): void => {
      const [nowMs, lastS] = [performance.now(), Number(this.slider.max)];
      // A hidden tab gets no frames, and must not jump ahead when it is shown again.
      const atS = (this.atS ?? 0) + (Math.min(nowMs - beforeMs, 250) / PLAY_MS) * this.speed * lastS;
      beforeMs = nowMs;
      this.seek(Math.min(atS, lastS));
      if (atS >= lastS) this.toggle();
      else this.frameRequest = requestAnimationFrame(advance);
    };
    this.frameRequest = requestAnimationFrame(advance);
  }
}

/** What is over at once stays named for a few frames, so that it can be read. */
function isActive({ from_s, to_s }: EventSpan, atS: number, stepS: number): boolean {
  return from_s < atS + stepS && atS < (to_s === from_s ? from_s + 10 * stepS : (to_s ?? Infinity));
}

function faultMark({ from_s, to_s }: EventSpan, lastS: number): HTMLElement {
  const mark = element("i");
  mark.style.left = `${(from_s / lastS) * 100}%`;
  mark.style.width = `${((Math.min(to_s ?? lastS, lastS) - from_s) / lastS) * 100}%`;
  return mark;
}
