export const PAGE_STYLES = `
:root { color-scheme: light dark; --paper: #fff; --ink: #1c2330; --muted: #5a6474; --line: #dde1e7; --wash: #f4f6f8;
  --accent: #0065a0; --good: #00694d; --good-wash: #e3f5ee; --bad: #ad3a00; --bad-wash: #fdece2; --warn-wash: #fdf4d7; }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #14181f; --ink: #e5e9ef; --muted: #9ea8b7; --line: #323a47; --wash: #1c222c;
    --accent: #6fbdf0; --good: #62d6b0; --good-wash: #14322b; --bad: #ffa273; --bad-wash: #3a2219; --warn-wash: #383016; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 1160px; padding: 32px 24px 64px; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0 0 8px; font-size: 28px; line-height: 1.2; }
h2 { margin: 44px 0 4px; font-size: 20px; }
h3 { margin: 20px 0 4px; font-size: 15px; }
a { color: var(--accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
nav { display: flex; flex-wrap: wrap; gap: 4px 18px; font-size: 14px; }
.kicker { margin: 0 0 4px; color: var(--muted); font-size: 13px; }
.lead { margin: 0 0 12px; max-width: 100ch; color: var(--muted); }
.verdict { margin: 0 0 12px; padding: 16px 20px; border-radius: 8px; background: var(--wash); font-size: 16px; }
.verdict strong { display: block; margin-bottom: 2px; font-size: 20px; font-weight: 600; line-height: 1.35; }
.verdict.good { background: var(--good-wash); }
.verdict.bad { background: var(--bad-wash); }
.warning { margin: 0 0 12px; padding: 10px 20px; border-radius: 8px; background: var(--warn-wash); }
.warning summary { padding: 0; }
.badge { padding: 1px 8px; border-radius: 10px; font-size: 14px; font-weight: 600; white-space: nowrap; }
.badge.good { background: var(--good-wash); color: var(--good); }
.badge.bad { background: var(--bad-wash); color: var(--bad); }
/* A shadow shows on each side that has more: covers in the paper's colour scroll with the content and hide it at the ends. */
.scroll { overflow-x: auto; background:
  linear-gradient(var(--paper), var(--paper)) left / 14px 100% no-repeat local,
  linear-gradient(var(--paper), var(--paper)) right / 14px 100% no-repeat local,
  linear-gradient(to right, #8886, transparent) left / 14px 100% no-repeat,
  linear-gradient(to left, #8886, transparent) right / 14px 100% no-repeat; }
.whole { white-space: nowrap; }
table { width: 100%; margin-bottom: 12px; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
caption { padding: 8px 0 0; font-weight: 600; text-align: left; }
th, td { padding: 7px 16px 7px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
tr > :last-child { padding-right: 0; }
thead th { color: var(--muted); font-size: 13px; font-weight: 500; vertical-align: bottom; }
tbody th { min-width: 9em; font-weight: 600; }
.number { text-align: right; }
td.number { white-space: nowrap; }
small { display: block; color: var(--muted); font-size: 12px; font-weight: 400; }
code { font: 0.9em ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
pre { margin: 8px 0; padding: 10px 14px; border-radius: 6px; background: var(--wash); white-space: pre-wrap; overflow-wrap: anywhere; user-select: all; }
summary { padding: 6px 0; cursor: pointer; }
.chart { margin: 12px 0; }
.chart > svg { display: block; width: 100%; min-width: 680px; max-width: 1000px; height: auto; color: var(--ink); }
.chart .paper { fill: var(--paper); }
@media (max-width: 640px) {
  body { padding: 16px 14px 48px; }
  h1 { font-size: 22px; }
  th, td { padding-right: 8px; }
  tbody th { min-width: 7em; }
  .badge { padding-inline: 5px; font-size: 12px; }
  .verdict, .warning { padding: 12px 14px; }
  .verdict strong { font-size: 17px; }
}
@media print {
  * { print-color-adjust: exact; -webkit-print-color-adjust: exact; }
  body { max-width: none; padding: 0; font-size: 12px; }
  table, .badge { font-size: 11px; }
  small, thead th { font-size: 9px; }
  th, td { padding: 4px 8px 4px 0; }
  nav { display: none; }
  h2, h3, .lead, caption, summary { break-after: avoid; }
  tr, figure, pre { break-inside: avoid; }
  .scroll { overflow: visible; }
  .chart > svg { min-width: 0; }
}
`;
