import { dot, ruleY, text } from "@observablehq/plot";
import { isWide } from "../../limit/search.js";
import type { LimitSummary } from "../../limit/summary.js";
import { tidy } from "../../range.js";
import { BROKEN_COLOR, COLORS, chartSvg, FONT_SIZE, HOLDS_COLOR, shorten, textWidth } from "../charts/index.js";
import { sourceOf } from "../charts/selection.js";
import { csvOf } from "../csv.js";
import type { OutputFiles } from "../files.js";
import { markOf, type Sheet, scopeOf } from "./common.js";
import { amountText, brokenText, limitSheet } from "./limit-text.js";
import { pageFiles } from "./pages.js";

const LABEL_WIDTH_MAX = 220;

/** A line for each variant along the range, coloured between neighbouring values by what both gave. */
function bracketChart(summary: LimitSummary): string {
  const { results, low, high, path } = summary;
  const labels = results.map(({ variant }) => shorten(variant, LABEL_WIDTH_MAX, FONT_SIZE));
  const probes = results.flatMap((result, row) => result.probes.map((probe) => ({ ...probe, row })));
  const spans = probes.slice(1).flatMap((upper, index) => {
    const lower = probes[index];
    const color = lower.holds !== upper.holds ? COLORS.grey : upper.holds ? HOLDS_COLOR : BROKEN_COLOR;
    return lower.row === upper.row ? [{ row: upper.row, from: lower.value, to: upper.value, color }] : [];
  });
  const edges = results.flatMap((result, row) => result.edges.map((edge) => ({ value: edge.last_holds, row })));
  const at = { x: "value", y: "row" };
  const [held, failed] = [probes.filter(({ holds }) => holds), probes.filter(({ holds }) => !holds)];
  const tickFormat = (value: number): string =>
    isWide(summary) && !/^[0.]*[125]0*$/.test(String(tidy(value))) ? "" : amountText(summary, tidy(value));
  return chartSvg({
    title: `Where the objectives stop holding as ${path} varies`,
    subtitle: `Each mark is a value tried, and each figure the last that holds. ${scopeOf(summary)}.${sourceOf({ summary })}`,
    legend: [
      { label: "holds in every run", color: HOLDS_COLOR, shape: "dot" },
      { label: "fails (×)", color: BROKEN_COLOR, shape: "line" },
      { label: "the limit lies here", color: COLORS.grey, shape: "line" },
    ],
    plots: [
      {
        height: 56 + 42 * results.length,
        marginLeft: 24 + Math.max(...labels.map((label) => textWidth(label, FONT_SIZE))),
        marginRight: 30,
        marginTop: 10,
        marginBottom: 40,
        x: {
          type: isWide(summary) ? "log" : "linear",
          domain: [low, high],
          tickFormat,
          grid: true,
          inset: 10,
          label: path,
          labelAnchor: "center",
          labelArrow: false,
        },
        y: {
          type: "point",
          domain: results.keys(),
          tickFormat: (row: number) => labels[row],
          tickSize: 0,
          label: null,
        },
        color: { type: "identity" },
        marks: [
          ruleY(spans, { y: "row", x1: "from", x2: "to", stroke: "color", strokeWidth: 8, strokeOpacity: 0.35 }),
          dot(failed, { ...at, symbol: "times", stroke: BROKEN_COLOR, r: 3.5 }),
          dot(held, { ...at, fill: HOLDS_COLOR, r: 3.5 }),
          text(edges, { ...at, text: ({ value }) => amountText(summary, value), dy: -14, fontWeight: "bold" }),
        ],
      },
    ],
  });
}

function probesSheet(summary: LimitSummary): Sheet {
  const rows = summary.results.flatMap(({ variant, probes }) =>
    probes.map(({ value, holds, breach }) => [
      variant,
      amountText(summary, value),
      `${markOf(holds)} ${holds ? "holds" : "fails"}`,
      breach ? `${summary.cases.length > 1 ? `case ${breach.case}, ` : ""}seed ${breach.seed}` : "",
      brokenText(breach),
    ]),
  );
  const labels = ["variant", summary.path, "objectives", "first run to fail", "what it broke"];
  return { columns: labels.map((label, at) => ({ label, numeric: at === 1 })), rows };
}

/** The page, the chart and the tables of `limit`. */
export async function limitFiles(summary: LimitSummary, command: string): Promise<OutputFiles> {
  const { results, path, unit } = summary;
  const files = await pageFiles({
    kind: "Limit",
    summary,
    holds: results.every(({ status }) => status === "fails_throughout") ? false : undefined,
    charts: [{ name: "limit", svg: bracketChart(summary) }],
    tables: [
      { title: "Limits", lead: `The limit of ${path} lies between the two values.`, sheet: () => limitSheet(summary) },
      {
        title: "Values tried",
        lead: "A value is given up at its first failing run.",
        sheet: () => probesSheet(summary),
      },
    ],
    method:
      "Values across the whole range are tried first, on the same seeds, and each change of outcome is then " +
      "narrowed by halving. A stretch narrower than the gaps between values tried can be missed.",
    command,
  });
  const limits = results.map((one) => [
    one.variant,
    path,
    unit,
    one.last_holds,
    one.first_fails,
    one.status,
    one.worst_case,
  ]);
  const probes = results.flatMap(({ variant, probes }) =>
    probes.map(({ value, holds, breach }) => [
      variant,
      path,
      unit,
      value,
      holds,
      breach?.case,
      breach?.seed,
      brokenText(breach),
    ]),
  );
  return files
    .set(
      "limits.csv",
      csvOf([["variant", "path", "unit", "last_holds", "first_fails", "status", "worst_case"], ...limits]),
    )
    .set("probes.csv", csvOf([["variant", "path", "unit", "value", "holds", "case", "seed", "broken"], ...probes]));
}
