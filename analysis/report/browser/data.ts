import { valueIn } from "../page-data/pool.js";
import type { CellData, Offset, PageData } from "../page-data/types.js";
import type { Steps } from "../timeline/buckets.js";
import { byId } from "./dom.js";

export interface Data extends PageData {
  value(series: Offset, step: number): number;
}

/** One of the columns that are compared. */
export interface Side {
  name: string;
  cell: CellData;
}

export async function loadData(): Promise<Data> {
  const { layout = "", values = "" } = byId("data").dataset;
  const data: PageData = await unpacked(layout).json();
  const pool = new Uint8Array(await unpacked(values).arrayBuffer());
  return { ...data, value: (series, step) => valueIn(pool, series + step) };
}

function unpacked(base64: string): Response {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** The step that holds a moment; null past the end, since the variant beside it may run for longer. */
export function stepAt({ stepS, durationS, count }: Steps & { count: number }, atS: number): number | null {
  return atS > durationS ? null : Math.min(count - 1, Math.floor(atS / stepS + 1e-9));
}
