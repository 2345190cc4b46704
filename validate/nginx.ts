import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../sim/kernel/errors.js";
import type { Case } from "./cases.js";
import { LOOPBACK } from "./ports.js";

export const CONFIG_FILE = "nginx.conf";
const PID_FILE = "nginx.pid";

export interface Nginx {
  command: string;
  version: string;
}

/** Debian puts nginx in /usr/sbin, which is not on an ordinary user's path. */
export function findNginx(): Nginx {
  for (const command of process.env.NGINX ? [process.env.NGINX] : ["nginx", "/usr/sbin/nginx"]) {
    const { status, stderr } = spawnSync(command, ["-v"], { encoding: "utf8" });
    if (status === 0) return { command, version: stderr.trim().replace("nginx version: ", "") };
  }
  throw new UserError(
    "nginx was not found. Install it with `sudo apt-get install nginx` or `brew install nginx`, or set NGINX to its path.",
  );
}

/** A whole configuration that writes only inside its own folder. `ports` has the backends', by name. */
export function configOf({ nginx }: Case, port: number, ports: Map<string, number>): string {
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  // As root, nginx would hand its worker to a user who cannot enter the folder.
  const user = userInfo().uid === 0 ? `user ${userInfo().username};` : "";
  return `${user}
daemon off;
worker_processes 1;
pid ${PID_FILE};
error_log stderr emerg;
events { worker_connections 900; }
http {
  ${temporary.join("\n  ")}
  access_log off;
  ${nginx.http ?? ""}
  upstream pool {
    ${nginx.upstream}
  }
  server {
    listen ${LOOPBACK}:${port};
    add_header X-Cache $upstream_cache_status always;
    location / {
      proxy_pass http://pool;
      ${nginx.location ?? ""}
    }
    ${nginx.server ?? ""}
  }
}
`.replace(/<(\w+)>/g, (_, name) => `${LOOPBACK}:${ports.get(name)}`);
}

/** Starts nginx on the folder's configuration, does `work`, and stops it. */
export async function withNginx<T>({ command }: Nginx, folder: string, work: () => Promise<T>): Promise<T> {
  const child = spawn(command, ["-p", folder, "-c", CONFIG_FILE, "-e", "stderr"], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const closed = once(child, "close");
  let complaints = "";
  child.stderr.on("data", (chunk) => {
    complaints += chunk;
  });
  try {
    // It writes this file once it is listening.
    while (!existsSync(join(folder, PID_FILE))) {
      if (await Promise.race([closed, sleep(20)])) throw new UserError(`nginx did not start:\n${complaints}`);
    }
    return await work();
  } finally {
    child.kill();
    await closed;
  }
}
