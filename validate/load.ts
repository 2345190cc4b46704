import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { stream, unit } from "../sim/kernel/random.js";
import { DEFAULT_CLIENT_TIMEOUT_MS, type Experiment } from "./experiment.js";
import { LOOPBACK } from "./ports.js";

export interface Answer {
  /** 0 if the client gave up. */
  status: number;
  tookMs: number;
  backend?: string;
  cache?: string;
}

/** Sends the experiment's requests, evenly spaced from `startMs` on, and follows each to its end. */
export async function sendLoad(
  experiment: Experiment,
  port: number,
  startMs: number,
  signal: AbortSignal,
): Promise<Answer[]> {
  const keys = stream(1, "keys");
  const answers: Promise<Answer>[] = [];
  let stageMs = startMs;
  for (const { rate, seconds } of experiment.load) {
    for (let nth = 0.5; nth < rate * seconds; nth++) {
      const waitMs = stageMs + (1000 * nth) / rate - performance.now();
      if (waitMs > 0) await sleep(waitMs);
      signal.throwIfAborted();
      answers.push(send(experiment, port, Math.floor(unit(keys.int32()) * (experiment.keys ?? 1))));
    }
    stageMs += 1000 * seconds;
  }
  // What clients have left behind in nginx can still reach a backend in a silent last stage.
  await sleep(Math.max(0, stageMs - performance.now()), undefined, { signal });
  return Promise.all(answers);
}

function send({ post, clientTimeoutMs }: Experiment, port: number, key: number): Promise<Answer> {
  const sentMs = performance.now();
  const signal = AbortSignal.timeout(clientTimeoutMs ?? DEFAULT_CLIENT_TIMEOUT_MS);
  return new Promise((resolve) => {
    const end = (answer: Omit<Answer, "tookMs">): void => resolve({ ...answer, tookMs: performance.now() - sentMs });
    request({ host: LOOPBACK, port, path: `/?key=k${key}`, method: post ? "POST" : "GET", agent: false, signal })
      .on("error", () => end({ status: 0 }))
      .on("response", (response) => {
        const { "x-backend": backend, "x-cache": cache } = response.headers as Record<string, string>;
        response.resume().on("close", () => end({ status: response.statusCode ?? 0, backend, cache }));
      })
      .end();
  });
}
