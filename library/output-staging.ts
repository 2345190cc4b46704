import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { statOf } from "./output-manifest.js";

/** A staging folder's name says which process made it, so that one left by a kill is told from one in use. */
const STAGING = /^\.brownout-([0-9a-f]{8})-(\d+)-[0-9a-f]{8}$/;
const HOST = createHash("sha256").update(hostname()).digest("hex").slice(0, 8);

/** Staging takes well under a second. This is for a process on another machine, or one whose number was reused. */
const ABANDONED_AFTER_MS = 60_000;

export function stagingPath(parent: string): string {
  return join(parent, `.brownout-${HOST}-${process.pid}-${randomBytes(4).toString("hex")}`);
}

export function makeStaging(parent: string): string {
  const path = stagingPath(parent);
  mkdirSync(path);
  return path;
}

/** A command that was making its own staging folder just as this one was moved aside may add that to it meanwhile. */
export function removeStaging(path: string, triesLeft: number = 3): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    if (codeOf(error) !== "ENOTEMPTY" || triesLeft === 0) throw error;
    removeStaging(path, triesLeft - 1);
  }
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/** Clearing up is no reason to fail once the results are in place. */
export function tidy(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Removes the staging folders in `parent` that were abandoned, and gives those that are in use. */
export function stagingsInUse(parent: string): string[] {
  return readdirSync(parent).flatMap((name) => {
    const [, host, pid] = STAGING.exec(name) ?? [];
    const path = join(parent, name);
    const stat = host ? statOf(path) : undefined;
    if (!stat?.isDirectory()) return [];
    const isOld = Math.abs(Date.now() - stat.ctimeMs) > ABANDONED_AFTER_MS;
    if (!isOld && (host !== HOST || isRunning(Number(pid)))) return [path];
    removeStaging(path);
    return [];
  });
}
