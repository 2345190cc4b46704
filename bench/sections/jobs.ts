import { statSync } from "node:fs";
import { join } from "node:path";
import { shippedNames } from "../../input/scenario-names.js";
import { brownout, SCRATCH } from "../measure.js";
import { figure, heading } from "../print.js";

const MAIN = "resizer-zone-outage";

export function jobs(): void {
  heading("Everyday jobs, by the clock");
  const checksS = [1, 2, 3].map(() => brownout("check", MAIN).wallS);
  figure(`check ${MAIN}`, Math.min(...checksS), "s", { atMost: 0.3 });
  const { wallS } = brownout("compare", MAIN);
  figure(`compare ${MAIN}`, wallS, "s", { atMost: 5 });
  figure("  of which the output folder", wallS - brownout("compare", MAIN, "--no-out").wallS, "s", { atMost: 2 });
  figure("  its report.html", statSync(join(SCRATCH, "results", MAIN, "report.html")).size / 1e6, "MB", { atMost: 2 });
  figure("plan campaign-peak", brownout("plan", "campaign-peak").wallS, "s", { atMost: 60 });
  for (const name of shippedNames().filter((other) => other !== MAIN)) {
    figure(`compare ${name}`, brownout("compare", name).wallS, "s", { atMost: 15 });
  }
}
