import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { Backend, Fault } from "./experiment.js";
import { freePort, LOOPBACK } from "./ports.js";

/** An HTTP server that takes a fixed time, and plays its faults as the scenario's events of those names do. */
export class ScriptedBackend {
  port = 0;
  received = 0;
  private startMs = Infinity;
  private timers: NodeJS.Timeout[] = [];
  private readonly server = createServer((_, response) => this.serve(response));

  constructor(readonly script: Backend) {}

  async open(): Promise<void> {
    this.port = await freePort();
    await once(this.server.listen(this.port, LOOPBACK), "listening");
  }

  /** `startMs` is time 0 of the experiment, by `performance.now`. */
  play(startMs: number): void {
    const at = (seconds: number, act: () => void): NodeJS.Timeout =>
      setTimeout(act, startMs + seconds * 1000 - performance.now());
    this.startMs = startMs;
    this.timers = (this.script.faults ?? [])
      .filter(({ mode }) => mode === "refuse")
      .flatMap(({ from, to }) => [at(from, () => this.stop()), at(to, () => this.server.listen(this.port, LOOPBACK))]);
  }

  close(): void {
    for (const timer of this.timers) clearTimeout(timer);
    this.stop();
  }

  private stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private modeNow(): Fault["mode"] | undefined {
    const seconds = (performance.now() - this.startMs) / 1000;
    return this.script.faults?.find(({ from, to }) => from <= seconds && seconds < to)?.mode;
  }

  /** A hang catches the requests that arrive during it, and an error those whose work ends during it. */
  private serve(response: ServerResponse): void {
    const { name, serviceMs } = this.script;
    this.received++;
    if (this.modeNow() === "hang") return;
    setTimeout(() => response.writeHead(Number(this.modeNow()) || 200, { "X-Backend": name }).end(name), serviceMs);
  }
}
