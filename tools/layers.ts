import { dirname, join } from "node:path/posix";

/** From the bottom up. Code may import from its own folder and from lower rows, but not from beside or above it. */
export const LAYERS: string[][] = [
  ["sim/kernel"],
  ["sim/metrics"],
  ["sim/scenario"],
  ["sim/policies"],
  ["sim/model"],
  ["analysis", "input"],
  ["library"],
  ["cli"],
];

function folderOf(path: string): string | undefined {
  return LAYERS.flat().find((folder) => path.startsWith(`${folder}/`));
}

function rowOf(folder: string | undefined): number {
  return folder === undefined ? Infinity : LAYERS.findIndex((row) => row.includes(folder));
}

/** The files that a source file imports against the order of the layers, for their types too. */
export function wrongImports(path: string, source: string): string[] {
  const own = folderOf(path);
  return [...source.matchAll(/\b(?:from|import)\s*\(?"(\.[^"]*)"/g)]
    .map(([, written]) => join(dirname(path), written))
    .filter((target) => folderOf(target) !== own && rowOf(folderOf(target)) >= rowOf(own));
}
