// All that a view needs to draw a chart. It loads Plot and resvg, so import it only when files are to be written.
export { eventMarks, timeScale, valueScale } from "./axes.js";
export { chartFiles, fileStem } from "./files.js";
export { CHART_WIDTH, type Chart, chartSvg, FONT_SIZE, type LegendEntry, PLOT_WIDTH } from "./frame.js";
export { BROKEN_COLOR, COLORS, HOLDS_COLOR, seriesColor } from "./palette.js";
export { chartPng } from "./png.js";
export { shorten, textWidth } from "./text.js";
