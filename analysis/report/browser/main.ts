// The report's script. The build bundles it into dist/report-script.js, which is inlined in every report.
/*! Includes Observable Plot (Copyright Observable, Inc.) and D3 (Copyright Mike Bostock), under the ISC licence. */
import { caseLabel } from "../format.js";
import { type Data, loadData, type Side } from "./data.js";
import { byId, element, select } from "./dom.js";
import { Replay } from "./replay.js";
import { showTimelines } from "./timelines.js";

function start(data: Data): void {
  const chosen = { case: data.opening.case, variants: [...data.opening.variants], worstRun: false };
  const timelines = byId("timelines-root");
  const replay = new Replay(byId("replay-root"), data);
  const sides = (): Side[] =>
    chosen.variants.flatMap((variant) => {
      const cell = data.cells.find((one) => one.variant === variant && one.case === chosen.case);
      const names = [
        data.variants.length > 1 && data.variants[variant],
        data.cases.length > 1 && caseLabel(data.cases[chosen.case]),
      ];
      return cell ? [{ name: names.filter(Boolean).join(" · "), cell }] : [];
    });
  const drawTimelines = (): void => showTimelines(timelines, data, sides(), chosen.worstRun);
  const draw = (): void => {
    for (const part of document.querySelectorAll<HTMLElement>("[data-case]")) {
      part.classList.toggle("other-case", Number(part.dataset.case) !== chosen.case);
    }
    drawTimelines();
    replay.show(sides());
  };
  const control = (label: string, options: string[], now: number, set: (at: number) => void): HTMLElement | false =>
    options.length > 1 &&
    select(label, options, now, (at) => {
      set(at);
      draw();
    });
  const controls = element(
    "div",
    "controls",
    control("Case", data.cases, chosen.case, (at) => Object.assign(chosen, { case: at })),
    ...chosen.variants.map((variant, side) =>
      control(side === 0 ? "Variant" : "Beside", data.variants, variant, (at) => chosen.variants.splice(side, 1, at)),
    ),
    data.runs > 1 &&
      control("Timelines", ["mean of runs", "worst run"], 0, (at) => Object.assign(chosen, { worstRun: at === 1 })),
  );
  // Outside any one section, it stays in view over all those that it governs.
  if (controls.childElementCount > 0) byId("timelines").before(controls);
  draw();
  let drawnWidth = timelines.clientWidth;
  addEventListener("resize", () => {
    if (timelines.clientWidth === drawnWidth) return;
    drawnWidth = timelines.clientWidth;
    drawTimelines();
  });
}

addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});
void loadData().then(start);
