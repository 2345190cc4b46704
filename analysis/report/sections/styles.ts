import { STATE_COLORS } from "../charts/palette.js";

/** What the comparison's page needs beyond the kit's styles. */
export const COMPARISON_STYLES = `
section { scroll-margin-top: 110px; }
.change { display: -webkit-box; max-width: 44ch; overflow: hidden; overflow-wrap: anywhere; -webkit-box-orient: vertical; -webkit-line-clamp: 3; }
.interval { position: relative; width: 150px; height: 20px; margin: 0 5px; background: linear-gradient(var(--line), var(--line)) center / 100% 1px no-repeat; }
.interval i, .interval b { position: absolute; top: 50%; background: var(--accent); transform: translateY(-50%); }
.interval i { height: 3px; }
.interval b { width: 9px; height: 9px; margin-left: -4.5px; border-radius: 50%; }
.interval + small { display: flex; justify-content: space-between; width: 160px; }
.mix { display: flex; width: 160px; height: 12px; margin-top: 4px; background: var(--wash); }
.mix i { min-width: 1px; }
.key { display: inline-block; width: 9px; height: 9px; margin-right: 5px; }
.findings { margin: 0 0 12px; padding-left: 20px; max-width: 110ch; }
.findings li { margin-bottom: 8px; }
summary span, .calls { color: var(--muted); }
#objectives th:first-child { width: 24%; }
#objectives td small { display: inline; margin-left: 6px; white-space: nowrap; }
#objectives th, #objectives td { padding-block: 5px; }
@media (min-width: 900px) { #objectives table { table-layout: fixed; } }
#findings details { border-bottom: 1px solid var(--line); }
#assumptions tbody th { width: 11em; }
#assumptions td { overflow-wrap: anywhere; }

.controls { position: sticky; top: 0; z-index: 3; display: flex; flex-wrap: wrap; gap: 6px 20px; margin: 44px 0 -24px; padding: 10px 0;
  border-block: 1px solid var(--line); background: var(--paper); }
label { display: flex; align-items: center; gap: 6px; min-width: 0; color: var(--muted); font-size: 13px; }
select, button { min-width: 0; max-width: 240px; padding: 5px 8px; border: 1px solid var(--line); border-radius: 6px; background: var(--wash); color: var(--ink); font: inherit; font-size: 14px; }
.sides { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px 28px; }
.sides-2 { grid-template-columns: repeat(2, minmax(0, 1fr)); }
.side-heading h3 { margin: 4px 0 0; font-size: 16px; }
.side-heading .warning { margin: 6px 0; padding: 6px 12px; font-size: 14px; }
.side-heading pre { font-size: 13px; }
.narrow { display: none; }

.track { display: flex; flex-direction: column; justify-content: space-between; margin: 0; font-size: 13px; }
.track figcaption, .legend { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 10px; }
.legend { justify-content: start; color: var(--muted); font-size: 12px; }
.legend i { display: inline-block; width: 12px; margin-right: 4px; border-top: 2px solid; vertical-align: middle; }
.legend .box { border-top-width: 9px; }
.legend .dashed { border-top-style: dashed; }
.area { position: relative; touch-action: pan-y; }
.area svg { width: 100%; font-size: 11px; }
.cursor { position: absolute; top: 16px; bottom: 20px; border-left: 1px solid var(--ink); pointer-events: none; }
.tip { position: absolute; top: 18px; z-index: 1; margin-left: 8px; padding: 3px 8px; border: 1px solid var(--line); border-radius: 4px;
  background: var(--paper); opacity: 0.93; font-size: 12px; line-height: 1.35; white-space: nowrap; pointer-events: none; }
.tip.flipped { margin-left: -8px; transform: translateX(-100%); }

.player { position: sticky; top: 52px; z-index: 2; display: flex; align-items: center; gap: 12px; padding: 8px 0; background: var(--paper); }
.player button { width: 72px; flex: none; border-color: var(--accent); background: var(--accent); color: var(--paper); font-weight: 600; cursor: pointer; }
.scrubber { position: relative; flex: 1; }
.scrubber input { position: relative; display: block; width: 100%; height: 26px; margin: 0; accent-color: var(--accent); background: none; }
.faults { position: absolute; inset: 0 8px; }
.faults i { position: absolute; height: 100%; min-width: 2px; background: var(--line); }
.clock { min-width: 4em; font-weight: 600; font-variant-numeric: tabular-nums; }
.now { min-height: 18px; color: var(--bad); font-weight: 600; }
.node { margin-top: 8px; padding: 8px 10px; border: 1px solid var(--line); border-radius: 8px; font-size: 13px; font-variant-numeric: tabular-nums; }
.node-head, .tile-head { display: flex; justify-content: space-between; gap: 0 8px; }
.node-head > :first-child { min-width: 0; }
.node .node-head > :last-child { flex: none; }
.client { min-height: 74px; }
.breaker { display: block; margin-top: 4px; color: var(--muted); }
.breaker.open { color: var(--bad); font-weight: 600; }
.meter { height: 5px; margin: 3px 0; background: var(--line); }
.meter i { display: block; height: 100%; background: var(--accent); }
.meter.outcome { height: 9px; margin-top: 6px; }
.meter.outcome:not(.empty) { background: ${STATE_COLORS.killed}; }
.zones { display: grid; grid-template-columns: repeat(auto-fit, minmax(100px, 1fr)); gap: 6px; margin-top: 4px; }
.tiles { display: grid; grid-template-columns: repeat(auto-fill, minmax(100px, 1fr)); gap: 4px; }
.tile { padding: 4px 6px; border: 2px solid transparent; border-radius: 5px; background: var(--wash); font-size: 11px; line-height: 15px; }
.tile > span, .tile b { display: block; height: 15px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.tile .state { flex: none; }
.tile:not([data-state="up"]) .state { font-weight: 700; }
.tile[data-state="absent"] { opacity: 0.35; }
.tile[data-state="impaired"] { background: ${STATE_COLORS.impaired}66; }
.tile[data-state="starting"] { background: ${STATE_COLORS.starting}59; }
.tile[data-state="down"] { background: #555; color: #fff; }
.tile[data-state="killed"] { background: #b84a00; color: #fff; }
.tile[data-state="down"] .meter, .tile[data-state="absent"] .meter { visibility: hidden; }
.tile.ejected { border: 2px dashed ${STATE_COLORS.ejected}; }

@media screen and (prefers-color-scheme: dark) {
  .area [aria-label="line"]:not([stroke-dasharray]), .legend i:not(.box, .dashed) { filter: brightness(1.3); }
}
@media screen { .other-case { display: none; } }
@media screen and (max-width: 760px) {
  .sides-2 { grid-template-columns: minmax(0, 1fr); }
  .narrow { display: inline; }
  .controls { display: grid; grid-template-columns: 1fr 1fr; gap: 4px 10px; padding: 6px 0; }
  .controls select { flex: 1; width: 0; }
  .player { top: 78px; gap: 8px; }
  .player label span, .interval, .interval + small { display: none; }
  .zones, .tiles { grid-template-columns: repeat(auto-fit, minmax(96px, 1fr)); }
  .change, .mix { display: none; }
  td.number small { white-space: normal; }
  #objectives td small { display: block; margin: 0; white-space: normal; }
  #assumptions thead { display: none; }
  #assumptions tbody th, #assumptions td { display: block; width: auto; }
  #assumptions tbody th { padding-bottom: 0; border: 0; }
}
@media print {
  .controls, .player button, .player label, .tip, .cursor { display: none; }
  .player { position: static; }
  .node { break-inside: avoid; }
  .interval, .interval + small, .mix { width: 80px; }
  .tile > span, .tile-head { font-size: 9px; }
  .zones, .tiles { grid-template-columns: repeat(auto-fit, minmax(80px, 1fr)); }
}
`;
