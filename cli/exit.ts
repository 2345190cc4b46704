/** As k6 has them, so that a pipeline can tell a broken objective from a broken file. */
export const EXIT = {
  ok: { code: 0, meaning: "It worked. From `run`, also: every objective held in every run" },
  bug: { code: 1, meaning: "A bug in Brownout" },
  objective: { code: 99, meaning: "An objective was broken (`run` only)" },
  input: { code: 104, meaning: "Bad input or usage, a limit passed, or an output folder that cannot be written" },
  interrupt: { code: 105, meaning: "Interrupted. Earlier results are untouched" },
} as const;
