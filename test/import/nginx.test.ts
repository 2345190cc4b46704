import { describe, expect, test } from "vitest";
import { imported, refusal, site } from "./support.js";

const proxyOf = async (parts, options) => (await imported(site(parts), options)).services.app.proxy;

describe("upstreams", () => {
  test("servers keep their order and parameters, and one that is down is left out", async () => {
    const upstream = `server 10.0.0.1:81 weight=5 max_fails=3 fail_timeout=1m30; server 10.0.0.2 down;
      server unix:/run/app.sock max_conns=7; server [2001:db8::1]:80 backup;`;
    const { services, notes } = await imported(site({ upstream }));
    expect(services.app.instances).toEqual([
      { name: "10.0.0.1:81", weight: 5, max_fails: 3, fail_timeout: "1m30s" },
      { name: "app.sock", max_conns: 7 },
      { name: "2001:db8::1:80", backup: true },
    ]);
    expect(notes).toMatch(/site.conf:1: This server takes no new requests/);
  });

  test("how many addresses a name has is a placeholder, and an address is not", async () => {
    const { placeholders } = await imported(site({ upstream: "server web.internal:80; server 10.0.0.2;" }));
    expect(Object.keys(placeholders).filter((path) => path.includes("instances"))).toEqual([
      "services.app.instances.web.internal:80.count",
    ]);
  });

  test("with every primary down the backups serve", async () => {
    const { services } = await imported(site({ upstream: "server 10.0.0.1 down; server 10.0.0.2 backup;" }));
    expect(services.app.instances).toEqual([{ count: 0 }, { name: "10.0.0.2", backup: true }]);
  });

  test.each([
    ["least_conn;", { balance: "least_conn" }],
    ["least_time header inflight;", { balance: "least_time", inflight: true }],
    ["hash $request_uri consistent;", { balance: "hash", consistent: true }],
    ["ip_hash;", { balance: "hash" }],
    ["random;", { balance: "random" }],
    ["random two least_conn;", { balance: "random_two" }],
    ["ip_hash; least_conn;", { balance: "least_conn" }],
    ["queue 30 timeout=5s;", { queue: { limit: 30, timeout: "5s" } }],
    ["server 10.0.0.3 slow_start=30s;", { slow_start: "30s" }],
  ])("%s", async (lines, expected) => {
    expect(await proxyOf({ upstream: `${lines} server 10.0.0.1; server 10.0.0.2;` })).toEqual({
      preset: "nginx",
      ...expected,
    });
  });

  test("without a zone each worker is a proxy, unless that would multiply a rate limit", async () => {
    const config = (zone, location) => ({
      "nginx.conf": `worker_processes 4; events {} http { limit_req_zone all zone=z:1m rate=5r/s;
        upstream app { ${zone} server 10.0.0.1; server 10.0.0.2; } server { location / { proxy_pass http://app; ${location} } } }`,
    });
    expect((await imported(config("", ""))).services.app.proxy.count).toBe(4);
    expect((await imported(config("zone app 64k;", ""))).services.app.proxy.count).toBeUndefined();
    const limited = await imported(config("", "limit_req zone=z;"));
    expect(limited.services.app.proxy.count).toBeUndefined();
    expect(limited.notes).toMatch(/Here they count as one/);
  });

  test("an address, a variable and another protocol each lead to a service", async () => {
    const { services, notes } = await imported({
      "a.conf": `upstream Blue { server 10.0.0.1; } upstream green { server 10.0.0.2; }
        map $cookie_side $side { default blue; b green; }
        server { proxy_read_timeout 9s; set $api api.internal:81;
          location / { proxy_pass http://$side$request_uri; }
          location /a { proxy_pass http://$api/v1; }
          location /b { proxy_pass http://127.0.0.1:3000/; }
          location /c { fastcgi_pass unix:/run/php.sock; fastcgi_read_timeout 7; }
          location /d { proxy_pass http://$arg_host; } }`,
    });
    const timeouts = Object.entries(services).map(([name, { proxy }]) => [name, proxy.timeout]);
    expect(Object.fromEntries(timeouts)).toEqual({
      Blue: "9s",
      green: "9s",
      "api.internal": "9s",
      "127.0.0.1:3000": "9s",
      "php.sock": "7s",
    });
    expect(services["api.internal"].proxy.max_fails).toBe(0);
    expect(notes).toMatch(/a.conf:8: The target .* depends on the request/);
  });
});

describe("locations", () => {
  test("a value comes from the nearest block, wherever its line stands", async () => {
    const { services, yaml } = await imported(
      site({ http: "proxy_read_timeout 1s; proxy_connect_timeout 250ms;", server: "proxy_read_timeout 2s;" }),
    );
    expect(services.app.proxy).toMatchObject({ timeout: "2s", connect_timeout: "250ms" });
    expect(yaml).toMatch(/ timeout: 2s +# site.conf:3\n/);
    expect(yaml).toMatch(/connect_timeout: 250ms +# site.conf:2\n/);
  });

  test.each([
    ["30", "30s"],
    ["1m30", "1m30s"],
    ['"1h 5m"', "1h5m"],
    ["1500ms", "1.5s"],
    ["100w", "366d"],
  ])("the time %s is %s", async (written, meant) => {
    expect((await proxyOf({ location: `proxy_read_timeout ${written};` })).timeout).toBe(meant);
  });

  test.each([
    ["proxy_next_upstream http_503;", { on: [503] }],
    [
      "proxy_next_upstream error; proxy_next_upstream http_502 non_idempotent;",
      { on: ["error", 502, "non_idempotent"] },
    ],
    ["proxy_next_upstream error off;", false],
    ["proxy_next_upstream invalid_header;", false],
    ["proxy_next_upstream_tries 3; proxy_next_upstream_timeout 4s;", { tries: 3, within: "4s" }],
  ])("%s", async (location, expected) => {
    expect((await proxyOf({ location })).next_upstream).toEqual(expected);
  });

  test("the broadest location stands for an upstream, the others' differences are listed, and the user may choose", async () => {
    const server =
      "location /slow/ { proxy_pass http://app; proxy_read_timeout 5m; } location /same/ { proxy_pass http://app; proxy_read_timeout 3s; }";
    const files = site({ server, location: "proxy_read_timeout 3s;" });
    const { services, notes } = await imported(files);
    expect(services.app.proxy.timeout).toBe("3s");
    expect(notes).toMatch(/^site.conf:3: This location differs in `timeout` from that at site.conf:4[^\n]*$/);
    expect((await imported(files, { locations: ["/slow/"] })).services.app.proxy.timeout).toBe("5m");
    expect(await refusal(files, { locations: ["/none"] })).toMatch(/--location \/none/);
  });

  test("a probe in a location of its own has that location's timeouts, and requests keep theirs", async () => {
    const server =
      "location @probe { proxy_pass http://app; proxy_connect_timeout 1s; proxy_read_timeout 1s; health_check fails=2 passes=3 jitter=1s mandatory; }";
    expect(await proxyOf({ server })).toEqual({
      preset: "nginx",
      health_check: { interval: "5s", timeout: "1s", fails: 2, passes: 3, jitter: "1s", mandatory: true },
    });
  });

  test("what is not modelled is listed with its line", async () => {
    const { notes } = await imported(
      site({
        http: "limit_conn_zone $host zone=c:1m; brotli_level 4;",
        server: "limit_conn c 5;",
        location: "mirror /copy; proxy_buffering on;",
      }),
    );
    expect(notes.split("\n").map((note) => /^site.conf:(\d): `(\w+)`/.exec(note).slice(1).join(" "))).toEqual([
      "2 brotli_level",
      "3 limit_conn",
      "4 mirror",
    ]);
  });
});

describe("limit_req", () => {
  const http =
    "limit_req_zone $binary_remote_addr zone=ip:1m rate=30r/m; limit_req_zone $server_name zone=all:1m rate=8r/s;";

  test("a limit for each client needs keys, and a location's own limit replaces the inherited one", async () => {
    const { services, clients } = await imported(
      site({
        http,
        server: "limit_req zone=all;",
        location: "limit_req zone=ip burst=9 delay=4; limit_req_status 429;",
      }),
    );
    expect(services.app.proxy.rate_limit).toEqual({ rate: "30/m", per: "key", burst: 9, delay: 4, status: 429 });
    expect(clients["app-traffic"].keys).toBeDefined();
  });

  test("of two limits that on the total is kept, and the other is listed", async () => {
    const { services, notes } = await imported(
      site({ http, location: "limit_req zone=ip; limit_req zone=all burst=2 nodelay;" }),
    );
    expect(services.app.proxy.rate_limit).toEqual({ rate: "8/s", per: "all", burst: 2, nodelay: true });
    expect(notes).toMatch(/A proxy has one `limit_req`/);
  });

  test("a dry run limits nothing", async () => {
    expect((await proxyOf({ http, location: "limit_req zone=all; limit_req_dry_run on;" })).rate_limit).toBeUndefined();
  });
});

describe("the cache", () => {
  const http = "proxy_cache_path /c keys_zone=c:2m inactive=15s; proxy_cache c;";

  test("the lifetime is that of a 200", async () => {
    const location = `proxy_cache_valid 404 1m; proxy_cache_valid 30s; proxy_cache_use_stale error updating http_503 invalid_header;
      proxy_cache_background_update on; proxy_cache_lock on; proxy_cache_lock_timeout 2s;`;
    expect((await proxyOf({ http, location })).cache).toEqual({
      valid: "30s",
      inactive: "15s",
      max_entries: 16_000,
      use_stale: ["error", "updating", 503],
      background_update: true,
      lock: true,
      lock_timeout: "2s",
    });
  });

  test("a lifetime that only headers give is a placeholder", async () => {
    expect((await imported(site({ http }))).placeholders).toHaveProperty(["services.app.proxy.cache.valid"]);
  });

  test.each(["proxy_cache off;", "proxy_buffering off;", "proxy_cache_valid 0;"])(
    "with %s there is none",
    async (location) => {
      expect((await proxyOf({ http, location })).cache).toBeUndefined();
    },
  );
});

describe("error_page", () => {
  const server = `location @page { return 200 ok; } location @busy { return 503; } location @loop { proxy_pass http://app; }
    location @spare { proxy_pass http://10.0.1.1; } location ~ \\.php$ { fastcgi_pass 10.0.1.2:9000; } location ^~ /static/ { }`;

  test.each([
    ["error_page 502 504 = @page;", { on: [502, 504] }],
    ["error_page 502 =200 /static/sorry.html;", { on: [502] }],
    ["error_page 503 = @spare; proxy_intercept_errors on;", { on: [503], intercept_errors: true, call: "10.0.1.1" }],
    ["error_page 502 = /sorry.php;", { on: [502], call: "10.0.1.2:9000" }],
    ["error_page 502 = /static/sorry.php;", { on: [502] }],
    ["error_page 502 /50x.html; error_page 502 504 = @page;", { on: [504] }],
  ])("%s is a fallback", async (location, expected) => {
    expect((await proxyOf({ server, location })).fallback).toEqual(expected);
  });

  test.each([
    "502 @spare",
    "502 =503 @page",
    "502 = @busy",
    "502 = @loop",
    "502 =200 /proxied-again.html",
    "502 = @absent",
    "502 https://status.example",
  ])("error_page %s is none, and is listed", async (args) => {
    const { services, notes } = await imported(site({ server, location: `error_page ${args};` }));
    expect(services.app.proxy.fallback).toBeUndefined();
    expect(notes).toMatch(/site.conf:5: This `error_page`/);
  });
});

test.each([
  ["/", 1],
  ["/x", 2],
  ["/api/a", 3],
  ["/img/a.png", 4],
  ["/api/a.PNG", 5],
])("an error page at %s goes to location %i, as NGINX chooses", async (uri, nth) => {
  const locations = ["= /", "/", "/api/", "^~ /img/", "~* \\.png$"].map(
    (match, index) => `location ${match} { proxy_pass http://10.0.1.${index + 1}; }`,
  );
  const own = `location /own { proxy_pass http://app; error_page 502 = ${uri}; }`;
  const { services } = await imported({
    "a.conf": `upstream app { server 10.0.0.1; } server { ${own} ${locations.join(" ")} }`,
  });
  expect(services.app.proxy.fallback.call).toBe(`10.0.1.${nth}`);
});

test("a request is limited once, and not again in the `error_page`'s location", async () => {
  const http = "limit_req_zone $server_name zone=all:1m rate=10r/s; upstream spare { server 10.0.1.1; }";
  const server = "limit_req zone=all; error_page 503 = @spare; location @spare { proxy_pass http://spare; }";
  const { services, notes } = await imported(site({ http, server }));
  expect(services.app.proxy).toMatchObject({ rate_limit: { rate: "10/s" }, fallback: { call: "spare" } });
  expect(services.spare.proxy.rate_limit).toBeUndefined();
  expect(notes).not.toContain("leads back");
});

test("a location in a server that only redirects does not stand for the upstream", async () => {
  const http = "server { return 301 https://$host; location / { proxy_pass http://app; } }";
  expect((await proxyOf({ http, location: "proxy_read_timeout 2s;" })).timeout).toBe("2s");
});
