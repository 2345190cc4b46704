import type { OnProgress } from "../analysis/runner/runner.js";

export interface Progress {
  update: OnProgress;
  /** Clears the bar; the next update draws it again. */
  stop(): void;
}

/** A bar with the time left, on a terminal only. */
export async function openProgress(quiet: boolean): Promise<Progress> {
  if (quiet || !process.stderr.isTTY || process.env.TERM === "dumb") return { update() {}, stop() {} };
  const { Presets, SingleBar, Format } = (await import("cli-progress")).default;
  let startedMs: number | undefined;
  const bar = new SingleBar(
    {
      barsize: 30,
      clearOnComplete: true,
      // The library cuts long lines itself, and so leaves no terminal mode for a kill to strand.
      linewrap: true,
      format(options, { progress, value, total }): string {
        const elapsedS = (performance.now() - (startedMs ?? 0)) / 1000;
        const left =
          value === 0 ? `${lengthOf(elapsedS)} so far` : `${lengthOf((elapsedS * (total - value)) / value)} left`;
        return `${Format.BarFormat(progress, options)} ${value}/${total} runs, ${left}`;
      },
    },
    Presets.shades_classic,
  );
  return {
    update(done, total) {
      startedMs ??= performance.now();
      if (!bar.isActive) bar.start(total, done);
      bar.setTotal(total);
      bar.update(done);
    },
    stop: () => bar.stop(),
  };
}

function lengthOf(seconds: number): string {
  const whole = Math.ceil(seconds);
  return whole < 60 ? `${whole}s` : `${Math.floor(whole / 60)}m${whole % 60}s`;
}
