import { readFile } from "node:fs/promises";
import { builtFile } from "../installation.js";
import { isShippable } from "./answer.js";
import { plural } from "./format.js";
import { html, page, type Section } from "./page.js";
import { pageData, SUBJECTS_MAX } from "./page-data/build.js";
import { collapseWarning, findingsSection, objectivesSection, rankingSection } from "./sections/answer.js";
import { assumptionsSection } from "./sections/assumptions.js";
import { dropsSection, figureSections } from "./sections/figures.js";
import { COMPARISON_STYLES } from "./sections/styles.js";
import { namesIn, type View } from "./view.js";

export async function comparisonPage(view: View): Promise<string> {
  const { summary, variants, cases, entries } = view;
  const [script, data] = await Promise.all([readFile(builtFile("report-script.js"), "utf8"), pageData(view)]);
  const size = [
    variants.length > 1 && plural(variants.length, "variant"),
    cases.length > 1 && plural(cases.length, "case"),
    plural(summary.runs, "run"),
  ];
  const needsScript = html`<noscript>This part needs JavaScript. The charts folder shows the same runs.</noscript>`;
  const isCut = (["clients", "services", "queues"] as const).some(
    (kind) => namesIn(entries, kind).length > SUBJECTS_MAX,
  );
  const cut = isCut
    ? ` Up to ${SUBJECTS_MAX} clients, services and queues are shown, the busiest first; series.csv has them all.`
    : "";
  const timelines: Section = {
    id: "timelines",
    title: "Timelines",
    lead: `Point at a chart, or focus it and use the arrow keys, to read all of them at that moment. Faults are shaded.${cut}`,
    body: html`<div id="timelines-root">${needsScript}</div>`,
  };
  const replay: Section = {
    id: "replay",
    title: "Replay",
    lead: "One real run, instance by instance. One that is down but still in rotation keeps being sent requests; a dashed border marks one that has been taken out.",
    body: html`<div id="replay-root">${needsScript}</div>${data}`,
  };
  return page({
    title: summary.scenario,
    kicker: `Brownout simulation · ${size.filter(Boolean).join(" × ")}`,
    description: entries[0].scenario.description,
    verdict: summary.verdict,
    holds: isShippable(view),
    placeholders: summary.placeholders,
    warnings: [collapseWarning(view)],
    sections: [
      rankingSection(view),
      objectivesSection(view),
      findingsSection(view),
      timelines,
      replay,
      dropsSection(view),
      ...figureSections(view),
      assumptionsSection(view),
    ],
    styles: COMPARISON_STYLES,
    script,
  });
}
