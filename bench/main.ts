// npm run bench [-- SECTION...]
import { cpus } from "node:os";
import { features } from "./sections/features.js";
import { growth } from "./sections/growth.js";
import { inputs } from "./sections/inputs.js";
import { jobs } from "./sections/jobs.js";
import { sweeps } from "./sections/sweeps.js";
import { workloadW } from "./sections/w.js";
import { SEED } from "./workloads.js";

const SECTIONS = new Map<string, () => void | Promise<void>>(
  Object.entries({ w: workloadW, features, growth, jobs, sweeps, inputs }),
);

const wanted = process.argv.length > 2 ? process.argv.slice(2) : [...SECTIONS.keys()];
if (wanted.every((name) => SECTIONS.has(name))) {
  console.log(`Node ${process.version}, ${cpus().length} cores (${process.arch}), SEED=${SEED}`);
  for (const name of wanted) await SECTIONS.get(name)?.();
} else {
  console.error(`The sections are ${[...SECTIONS.keys()].join(", ")}.`);
  process.exitCode = 1;
}
