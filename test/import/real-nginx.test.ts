import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Log } from "../../input/import/log.js";
import { readNginx } from "../../input/import/nginx/index.js";
import { InputError } from "../../input/source.js";
import { folderOf, imported } from "./support.js";

const NGINX = ["nginx", "/usr/sbin/nginx"].find((command) => spawnSync(command, ["-v"]).status === 0);
const withNginx = (title, body) => test(title, (context) => (NGINX ? body() : context.skip("nginx is not installed")));

const folder = folderOf({ "half.conf": "location /half {", "whole.conf": "proxy_read_timeout 3s;\n" });
const file = join(folder, "nginx.conf");

/** Only sockets in the folder and addresses are named, so `nginx -t` neither opens a port nor looks a name up. */
function configOf({ upstream = "", http = "", location = "", end = "}\n" }) {
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${folder}/temp;`,
  );
  return `pid ${folder}/pid; events {}
http { access_log off; ${temporary.join(" ")} limit_req_zone $host zone=z:1m rate=1r/s;
upstream app { server 127.0.0.1:1; ${upstream} }
${http}
server { listen unix:${folder}/socket; location / {
${location}
} } ${end}`;
}

function nginx(text, flag = "-t") {
  writeFileSync(file, text);
  return spawnSync(NGINX, [flag, "-p", folder, "-c", file, "-e", "stderr"], { encoding: "utf8" });
}

/** Our first objection. A directive that we take for a module's counts, since this NGINX has no such module. */
function objection(text) {
  const log = new Log();
  try {
    readNginx([{ file, text }], [], log);
    return log.leftOut().find(({ message }) => message.includes("unknown directive"));
  } catch (error) {
    if (error instanceof InputError) return error.diagnostics[0];
    throw error;
  }
}

const CASES = {
  location: String.raw`proxy_pass http://app;
    proxy_pass http://APP/x?y;
    proxy_pass app;
    proxy_pass http://app; proxy_pass http://app;
    proxy_pass http://127.0.0.1:99999;
    proxy_pass http://unix:/run/a.sock:/path;
    "proxy_buffering" 'OFF';
    proxy_buffering yes;
    Proxy_buffering on;
    proxy_read_timeout 1m30;
    proxy_read_timeout "1m 30s";
    proxy_read_timeout 1.5s;
    proxy_read_timeout 30s1m;
    proxy_read_timeout 5S;
    proxy_read_timeout 1M;
    proxy_read_timeout 1s 2s;
    proxy_read_timeout;
    proxy_read_timeout 1s; proxy_read_timeout 1s;
    proxy_read_timeout 1s {}
    proxy_cache_valid 200 1y;
    proxy_cache_valid 200 500ms;
    proxy_cache_valid 20 1m;
    proxy_buffer_size 1g;
    client_max_body_size 1G;
    proxy_next_upstream error; proxy_next_upstream timeout;
    proxy_next_upstream http_501;
    limit_req zone=z burst=0;
    limit_req zone=z burst=5 delay=2;
    limit_req burst=5;
    limit_req zone=z burst = 5;
    limit_req_status 200;
    error_page 502 = @a;
    error_page 502 =200 /a;
    error_page 200 /a;
    error_page 499 /a;
    error_page = /a;
    set $a a#b;
    set $a a};
    set $a "a"b;
    set $a a\;b;
    set $a "x;
    set $a ${"$"}{uri}x;
    set $a ${"x".repeat(4000)};
    set $a ${"x".repeat(4200)};
    if ($uri = "a") { return 403; }
    if ( $uri !~* "" ) { }
    if ($uri = "") { }
    if (!-f $uri) { }
    if ($uri a) { }
    if ($uri == a) { }
    if () { }
    if $uri { }
    return https://a.example;
    return 200, "a";
    return sorry;
    keepalive_timeout 65 1m;
    keepalive_timeout = 65;
    expires 1d; expires 1d;
    limit_req zone=z; limit_req zone=z burst=2;
    if ($uri) { proxy_read_timeout 1s; }
    location ~ "^/a{2}" { }
    location ~ ^/a{2} { }
    location /a { } location /a { }
    location /a { } location = /a { }
    location /a { };
    location ! /a { }
    location /a;
    listen 80;
    ;
    { }
    include whole.conf;
    include half.conf;
    include none/*.conf;
    include a b;`,
  upstream: `server 127.0.0.1:2 weight=2 max_fails=0 fail_timeout=0 max_conns=0 backup down;
    server 127.0.0.1:2 weight=0;
    server 127.0.0.1:2 fail_timeout=500ms;
    server 127.0.0.1:2 wieght=2;
    server http://127.0.0.1:2;
    ip_hash; server 127.0.0.1:2 backup;
    server 127.0.0.1:2 backup; ip_hash;
    hash $uri ring;
    least_conn 2;
    keepalive 2; keepalive 2;
    proxy_read_timeout 1s;`,
  http: `upstream APP { server 127.0.0.1:1; }
    upstream empty { }
    upstream spare { server 127.0.0.1:1 backup; }
    proxy_pass http://app;
    limit_req_zone $host zone=y:1m rate=5r/m;
    limit_req_zone $host zone=y:1m rate=0.5r/s;
    limit_req_zone $host zone=y:1m rate=5r/h;
    limit_req_zone $host zone=y rate=5r/s;
    proxy_cache_path cache keys_zone=c:1m levels=1:2 inactive=1d max_size=1g manager_files=5;
    proxy_cache_path cache inactive=1d;
    limit_req_zone $uri zone=z:1m rate=5r/s;
    log_format a $uri; log_format a $host;
    server { listen unix:${folder}/other default_server backlog=9; }
    server { listen unix:${folder}/other server_name a; }
    map $uri $m { default 0; hostnames; ~^/a 1; "" 2; }
    map $uri $m { default 0 /a 1; }
    map $uri $m { a { } }
    types { text/html html htm; }`,
};

withNginx("we accept what nginx -t accepts, and reject the rest at its line", () => {
  const verdicts = { accepted: 0, rejected: 0 };
  for (const [place, lines] of Object.entries(CASES)) {
    for (const line of lines.split(/\n */)) {
      const text = configOf({ [place]: line });
      const [theirs, ours] = [nginx(text), objection(text)];
      const label = `${line.slice(0, 80)}\n${theirs.stderr.slice(0, 200)}${ours?.message}`;
      expect.soft(ours === undefined, label).toBe(theirs.status === 0);
      verdicts[theirs.status === 0 ? "accepted" : "rejected"]++;
      const [, where, at] = / in (\S+):(\d+)\n/.exec(theirs.stderr) ?? [];
      // NGINX notices an open quote only at the end of the file; we point at the quote.
      if (at && !line.endsWith('"x;')) expect.soft(`${ours?.file}:${ours?.line}`, label).toBe(`${where}:${at}`);
    }
  }
  expect(Math.min(verdicts.accepted, verdicts.rejected)).toBeGreaterThan(20);
});

withNginx("a missing or extra brace, or an undefined zone, is rejected by both", () => {
  for (const parts of [
    { end: "" },
    { end: "} }" },
    { end: "} user" },
    { location: "limit_req zone=y;" },
    { location: "proxy_cache c;" },
  ]) {
    expect([nginx(configOf(parts)).status, objection(configOf(parts))?.file]).toEqual([1, file]);
  }
});

withNginx("random punctuation is split as nginx splits it", async () => {
  const piece = fc.constantFrom(
    "a",
    "a",
    " ",
    " ",
    ";",
    "; ",
    "{",
    "}",
    '"',
    "'",
    "\\",
    "#",
    "\n",
    "\t",
    ")",
    "é",
    "a a;",
  );
  let accepted = 0;
  const agrees = (pieces) => {
    // A line of `map` must be two words, so any difference in splitting shows. The keys are made distinct.
    const body = pieces.join("").replace(/a/g, (_, at) => `a${at}`);
    const text = configOf({ http: `map $uri $m { k ${body}\n; }` });
    const { status, stderr } = nginx(text);
    if (stderr.includes("conflicting parameter")) return;
    accepted += Number(status === 0);
    expect(objection(text) === undefined, stderr).toBe(status === 0);
  };
  await fc.assert(fc.property(fc.array(piece, { maxLength: 7 }), agrees), {
    seed: 6,
    numRuns: Number(process.env.FUZZ_RUNS ?? 200),
  });
  expect(accepted).toBeGreaterThan(10);
});

withNginx("what nginx -T prints gives the same services as the files", async () => {
  const text = configOf({ location: "proxy_pass http://app; include whole.conf;" });
  const { stdout, stderr } = nginx(text, "-T");
  const fromFiles = await imported(
    { "nginx.conf": text, "whole.conf": "proxy_read_timeout 3s;" },
    { named: ["nginx.conf"] },
  );
  expect(fromFiles.services.app.proxy.timeout).toBe("3s");
  expect((await imported({ dump: stderr + stdout })).services).toEqual(fromFiles.services);
});
