// Where a worker thread begins. The pool imports this, and Node scans any CommonJS file that is imported for its
// exports, which for the simulator takes a tenth of a second. One that is required is not scanned.
import { createRequire } from "node:module";
import { THREAD_FILE } from "../installation.js";
import type runBatch from "./thread.js";

const required: typeof runBatch = createRequire(import.meta.url)(THREAD_FILE);
export default required;
