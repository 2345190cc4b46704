import { appendFileSync } from "node:fs";
import { brownout, scratchFile, type Usage } from "../measure.js";
import { figure, heading } from "../print.js";

const LINES_PER_S = 1000;

/** Twenty lines for each upstream. */
function nginxConfig(lines: number): string {
  const sites = Array.from({ length: lines / 20 }, (_, site) => {
    const servers = Array.from(
      { length: 8 },
      (_, host) => `  server 10.${site >> 8}.${site & 255}.${host}:80 max_fails=2;`,
    );
    return `upstream app${site} {\n  least_conn;\n${servers.join("\n")}\n}
server {\n  server_name site${site}.example;\n  location / {\n    proxy_pass http://app${site};
    proxy_connect_timeout 2s;\n    proxy_read_timeout 10s;\n    proxy_next_upstream error timeout;\n  }\n}\n`;
  });
  return sites.join("");
}

function readLog(lines: number): Usage {
  const file = scratchFile("access.log", "");
  for (let second = 0; second < lines / LINES_PER_S; second++) {
    const time = new Date(second * 1000).toISOString().slice(11, 19);
    const line = `192.0.2.7 - - [23/Nov/2026:${time} +0000] "GET /photos/${second} HTTP/1.1" 200 512 "-" "curl/8.5.0" 0.040\n`;
    appendFileSync(file, line.repeat(LINES_PER_S));
  }
  return brownout("import", file);
}

export function inputs(): void {
  heading("Reading files");
  const { wallS } = brownout("import", scratchFile("sites.conf", nginxConfig(10_000)));
  figure("import of a 10,000-line NGINX configuration", wallS, "s", { atMost: 1 });
  const [short, long] = [500_000, 5_000_000].map(readLog);
  figure("access log of 5,000,000 lines: time", long.cpuS, "CPU-s");
  figure("  against a tenth of it", long.cpuS / short.cpuS, "x", { atMost: 10 });
  figure("  memory", long.peakMb, "MB", { atMost: 300 });
}
