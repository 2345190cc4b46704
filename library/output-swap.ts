// The two ways in which staged results take the place of earlier ones.
import { chmodSync, mkdirSync, realpathSync, renameSync, rmdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { holdsOnly, MANIFEST, type Ownership, parentsOf } from "./output-manifest.js";
import { codeOf, removeStaging, stagingPath, tidy } from "./output-staging.js";

/** Where files are swapped one by one, this goes first and comes last, so a folder that has it is whole. */
export const SUMMARY = "summary.json";

/** A folder that holds only earlier results is replaced in one piece. False if it holds more, or must stay put. */
export function swapFolder(target: string, staging: string, { ours }: Ownership): boolean {
  const isWorkingFolder = (process.cwd() + sep).startsWith(realpathSync(target) + sep);
  if (isWorkingFolder || !holdsOnly(target, [...ours.keys(), basename(staging)])) return false;
  const aside = stagingPath(dirname(target));
  try {
    chmodSync(join(staging, "new"), statSync(target).mode);
    renameSync(target, aside);
  } catch {
    // It is a mount point, or its parent is read-only.
    return false;
  }
  try {
    renameSync(join(aside, basename(staging), "new"), target);
  } catch (error) {
    // If another command has put its results there meanwhile, the earlier ones are no longer wanted.
    if (["ENOTEMPTY", "EEXIST"].includes(codeOf(error) ?? "")) removeStaging(aside);
    else renameSync(aside, target);
    throw error;
  }
  tidy(() => removeStaging(aside));
  return true;
}

/** Among the user's files, all the old go out before any new come in, so that two results are never mixed. */
export function swapFiles(
  target: string,
  staging: string,
  paths: string[],
  manifest: string,
  { ours }: Ownership,
): void {
  const summaryLast = (a: string, b: string): number => Number(a === SUMMARY) - Number(b === SUMMARY);
  const [old, fresh] = [[...ours.keys()].sort(summaryLast).reverse(), paths.toSorted(summaryLast)];
  const moves = [
    ...old.map((path, index) => [join(target, path), join(staging, `old-${index}`)]),
    ...fresh.map((path) => [join(staging, "new", path), join(target, path)]),
    [join(staging, "new", MANIFEST), join(target, MANIFEST)],
  ];
  // Meanwhile the manifest lists both, so that after a kill the next command still knows which files are ours.
  writeFileSync(join(staging, MANIFEST), [...ours.values(), manifest].join(""));
  renameSync(join(staging, MANIFEST), join(target, MANIFEST));
  for (const parent of new Set(fresh.flatMap(parentsOf))) mkdirSync(join(target, parent), { recursive: true });
  let done = 0;
  try {
    for (; done < moves.length; done++) renameSync(moves[done][0], moves[done][1]);
  } catch (error) {
    for (const [from, to] of moves.slice(0, done).reverse()) renameSync(to, from);
    throw error;
  }
  for (const parent of [...new Set(old.flatMap(parentsOf))].reverse()) tidy(() => rmdirSync(join(target, parent)));
}
