import type { Path } from "../problems.js";

/** Records one problem. A check goes on afterwards, so that the user sees them all at once. */
export type Report = (path: Path, message: string) => void;
