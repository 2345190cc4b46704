import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { type Simulated, scratchFile, simulated } from "../measure.js";
import { figure, heading, skipped } from "../print.js";
import { bareSpeed, benchFile } from "../yardstick.js";

export function workloadW(): void {
  heading("Workload W: requests per CPU-second, against the bare loop");
  const bare = bareSpeed();
  const speedOf = ({ attempts, cpuS }: Simulated): number => attempts / cpuS / bare;
  const file = benchFile("w.yaml");
  const command = simulated(file, "command");
  const report = simulated(file, "report");
  figure("bare loop", bare, "/s");
  figure("command", speedOf(command), "x", { atLeast: 0.5 });
  figure("command, with the output folder", speedOf(report), "x");
  figure("library", speedOf(simulated(file, "library")), "x");
  // Debian's SimPy is for Debian's Python, which need not be the first on the path.
  const simpy = ["python3", "/usr/bin/python3"]
    .map((python) => spawnSync(python, [benchFile("simpy_w.py"), "30"], { encoding: "utf8" }))
    .find(({ status }) => status === 0);
  if (simpy) {
    const { requests, cpu_s } = JSON.parse(simpy.stdout);
    figure("SimPy, without its start-up", requests / cpu_s / bare, "x");
  } else skipped("SimPy", "python3-simpy3");
  figure("p50 (about 11.3 is right)", command.metric("load.p50_ms"), "ms");
  figure("p99 (about 67 is right)", command.metric("load.p99_ms"), "ms");
  figure("memory", command.peakMb, "MB", { atMost: 150 });
  figure("memory, with the output folder", report.peakMb, "MB", { atMost: 150 });
  const longer = simulated(scratchFile("longer.yaml", readFileSync(file, "utf8").replace("50m", "500m")), "command");
  figure("ten times the duration: time", longer.cpuS / command.cpuS, "x", { atMost: 10 });
  figure("ten times the duration: memory", longer.peakMb / command.peakMb, "x", { atMost: 1.3 });
}
