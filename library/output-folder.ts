import { existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getSystemErrorMap } from "node:util";
import type { OutputFiles } from "../analysis/report/files.js";
import { UserError } from "../sim/kernel/errors.js";
import { MANIFEST, manifestLine, type Ownership, obstaclesTo, ownershipOf, statOf } from "./output-manifest.js";
import { codeOf, makeStaging, removeStaging, stagingsInUse, tidy } from "./output-staging.js";
import { SUMMARY, swapFiles, swapFolder } from "./output-swap.js";

/** What is known before the runs to be on its way. */
const USUAL_FILES = [SUMMARY, "report.html", "report.md", "runs.csv", "series.csv", "scenario.yaml", "charts/.svg"];

const NAME_BYTES_MAX = 200;

/** `results/NAME`, with whatever a file system would take for a path or refuse left out of the name. */
export function defaultFolder(name: string): string {
  const safe = name.replace(/[\p{Cc}\p{Cs}/\\:*?"<>|]+/gu, "-");
  const { read } = new TextEncoder().encodeInto(safe, new Uint8Array(NAME_BYTES_MAX));
  const trimmed = safe.slice(0, read).replace(/^[-. ]+|[-. ]+$/g, "");
  return join("results", trimmed.replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, "$1-") || "scenario");
}

/** Throws `UserError` if results could not be written to `folder`. Leaves nothing behind. */
export function checkOutputFolder(folder: string): void {
  explained(folder, () => {
    const target = targetOf(folder);
    let nearest = target;
    while (!statOf(nearest)) nearest = dirname(nearest);
    // Permissions do not tell of a read-only mount or a full disk. Trying does.
    withStaging(target, nearest, (probe) => {
      if (nearest !== target) mkdirSync(join(probe, target.slice(nearest.length)), { recursive: true });
      writeFileSync(join(probe, MANIFEST), "\n");
      if (nearest !== target) return;
      const ownership = ownershipOf(target);
      refuseObstacles(folder, target, [...ownership.edited, ...USUAL_FILES], ownership);
    });
  });
}

/**
 * Puts `files` in `folder` in place of the results that were there. No file is removed or replaced unless Brownout
 * wrote it and it is unchanged. On any failure the earlier results stay, and a `UserError` says why.
 */
export async function writeOutputFolder(folder: string, files: OutputFiles): Promise<void> {
  // Each try is synchronous, so that Ctrl-C is handled before it or after it.
  while (!explained(folder, () => tryWrite(folder, files))) await sleep(20 + Math.random() * 80);
}

function explained<T>(folder: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const [, reason] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
    if (reason === undefined) throw error;
    throw new UserError(
      `Cannot write results to ${folder}: ${reason}. Choose another folder with --out, or use --no-out.`,
    );
  }
}

/** A link to a folder stays a link: the results go where it points. */
function targetOf(folder: string): string {
  if (folder === "") throw new UserError("--out needs the name of a folder.");
  const stat = statOf(resolve(folder));
  if (!stat || stat.isDirectory()) return resolve(folder);
  if (existsSync(folder) && statSync(folder).isDirectory()) return realpathSync(folder);
  throw new UserError(`Cannot write results to ${folder}: it is not a folder. Choose another with --out.`);
}

function refuseObstacles(folder: string, target: string, paths: Iterable<string>, ownership: Ownership): void {
  const obstacles = obstaclesTo(target, paths, ownership);
  if (obstacles.length === 0) return;
  const lines = obstacles.map((path) => {
    const why = ownership.edited.includes(path) ? "was edited after Brownout wrote it" : "was not written by Brownout";
    return `${join(folder, path)} ${why}, so it will not be replaced.`;
  });
  throw new UserError([...lines, "Move it away, choose another folder with --out, or use --no-out."].join("\n"));
}

function identityOf(folder: string): string {
  const stat = statOf(folder);
  return `${stat?.ino} ${stat?.birthtimeMs}`;
}

/**
 * Gives `work` a staging folder in `parent`. One in the target itself is also its lock: whoever makes one and then
 * sees no other has the folder. False if another command has it, or has just put its own folder in its place.
 */
function withStaging(target: string, parent: string, work: (staging: string) => void): boolean {
  const identity = identityOf(target);
  let staging: string | undefined;
  try {
    staging = makeStaging(parent);
    if (parent === target && stagingsInUse(target).join() !== staging) return false;
    work(staging);
    return true;
  } catch (error) {
    const wasThere = parent === target;
    const isMoved = identityOf(target) !== identity || wasThere !== existsSync(target);
    if (isMoved && ["ENOENT", "ENOTEMPTY", "EEXIST"].includes(codeOf(error) ?? "")) return false;
    throw error;
  } finally {
    if (staging) removeStaging(staging);
  }
}

function tryWrite(folder: string, files: OutputFiles): boolean {
  const target = targetOf(folder);
  const exists = existsSync(target);
  if (!exists) mkdirSync(dirname(target), { recursive: true });
  return withStaging(target, exists ? target : dirname(target), (staging) => {
    const manifest = stage(join(staging, "new"), files);
    if (!exists) renameSync(join(staging, "new"), target);
    else {
      const ownership = ownershipOf(target);
      refuseObstacles(folder, target, files.keys(), ownership);
      if (!swapFolder(target, staging, ownership)) swapFiles(target, staging, [...files.keys()], manifest, ownership);
    }
    tidy(() => stagingsInUse(dirname(target)));
  });
}

/** Writes the files and their manifest, whose text it gives. */
function stage(folder: string, files: OutputFiles): string {
  const manifest = [...files].map(([path, content]) => manifestLine(path, content)).join("");
  for (const [path, content] of [...files, [MANIFEST, manifest] as const]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return manifest;
}
