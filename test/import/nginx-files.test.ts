import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importFiles } from "../../library/import.js";
import { cpuMsOf, folderOf, imported, refusal, site } from "./support.js";

const main = (http) => `events {}\nhttp {\n${http}\n}\n`;
const named = ["nginx.conf"];
const upstream = (name) => `upstream ${name} { server 10.0.0.1; }\n`;

test("a pattern is read in sorted order, without hidden files, and relative paths start at the main file", async () => {
  const files = {
    "nginx.conf": main("include conf.d/*.conf; include site[0-9]/?/x;"),
    "conf.d/b.conf": upstream("b"),
    "conf.d/a (1).conf": `${upstream("a")}include extra.conf;`,
    "conf.d/.hidden.conf": "{",
    "conf.d/c.conf.bak": "{",
    "extra.conf": upstream("extra"),
    "site1/z/x": upstream("deep"),
  };
  const { services, yaml } = await imported(files, { named });
  expect(Object.keys(services)).toEqual(["a", "extra", "b", "deep"]);
  expect(yaml).toMatch(/\n {2}b: +# conf.d\/b.conf:1\n/);
});

test("in a copy of /etc/nginx the installed paths mean the copy", async () => {
  const files = { "nginx.conf": main("include /etc/nginx/sites-enabled/*;"), "sites-enabled/app": upstream("app") };
  expect(Object.keys((await imported(files, { named })).services)).toEqual(["app"]);
});

test("a missing include is listed, unless it ships with NGINX", async () => {
  const { notes } = await imported({
    "nginx.conf": main(`include mime.types;\ninclude limits.conf; ${upstream("app")}`),
  });
  expect(notes).toMatch(/^nginx.conf:4: The included limits.conf is not here[^\n]*$/);
});

test("a fragment that is both named and included is read once, and one that is only named inherits from http", async () => {
  const { services } = await imported({
    "conf.d/app.conf": upstream("app"),
    "other.conf": "server { location / { proxy_pass http://app; } }",
    "nginx.conf": main("proxy_read_timeout 7s; include conf.d/*;"),
  });
  expect(Object.keys(services)).toEqual(["app"]);
  expect(services.app.proxy.timeout).toBe("7s");
});

test("a fragment may be the inside of a server", async () => {
  const { services } = await imported({ "api.conf": "location /api { proxy_pass http://10.0.0.1:81; }" });
  expect(Object.keys(services)).toEqual(["10.0.0.1:81"]);
});

test("the output of nginx -T is read by itself, with the lines of the original files", async () => {
  const dump = `nginx: the configuration file /etc/nginx/nginx.conf syntax is ok
nginx: configuration file /etc/nginx/nginx.conf test is successful
# configuration file /etc/nginx/nginx.conf:
${main("include /etc/nginx/conf.d/*.conf; include sites-enabled/*;")}
# configuration file /etc/nginx/conf.d/app.conf:
# The application.
${upstream("app")}`;
  const { services, yaml, notes } = await imported({ "dump.txt": dump });
  expect(Object.keys(services)).toEqual(["app"]);
  expect(yaml).toContain("# /etc/nginx/conf.d/app.conf:2");
  expect(notes).toBe("");
});

test("braces in Lua's strings and comments do not end its block", async () => {
  const lua = `access_by_lua_block { local t = { "}", '{', [==[ ]] } ]==] } -- }\n --[[ } \n ]] if #t > 0 then end }`;
  const { services, yaml, notes } = await imported(site({ location: `${lua} proxy_read_timeout 4s;` }));
  expect(services.app.proxy.timeout).toBe("4s");
  expect(yaml).toMatch(/timeout: 4s +# site.conf:6/);
  expect(notes).toMatch(/site.conf:4: `access_by_lua_block`/);
});

test.each([
  "server {{ host }};",
  "{% for h in hosts %}",
  "server <%= host %>;",
  `server $\{HOST}:80;`,
  `server 10.0.0.1 weight=$\{WEIGHT};`,
])("%s is named as a template", async (line) => {
  expect(await refusal(site({ upstream: line }))).toMatch(/^site.conf:1:\d+: This is an unrendered template/);
});

test("all slips are reported at once, each with the way out", async () => {
  const message = await refusal(
    site({ http: "proxy_read_timout 1s;", server: "proxy_read_timeout 1s\nproxy_buffering on;" }),
  );
  expect(message).toMatch(/site.conf:2:1: Unknown directive. Did you mean `proxy_read_timeout`/);
  expect(message).toMatch(/site.conf:3:10: .*runs on to line 4: is a ";" missing/);
});

test("an include loop is refused, also through a link", async () => {
  const files = { "nginx.conf": main("include a.conf;"), "a.conf": "include b.conf;", "b.conf": "\ninclude *.conf;" };
  expect(await refusal(files, { named })).toMatch(/^b.conf:2:1: These includes go round in a loop/);
  const folder = folderOf({ "nginx.conf": main("include a.conf;"), "a.conf": "include again/a.conf;" });
  symlinkSync(folder, join(folder, "again"));
  await expect(importFiles([join(folder, "nginx.conf")])).rejects.toThrow(/loop/);
});

test("deep nesting, an include bomb, a device and a pattern that backtracks for ever are refused", async () => {
  expect(await refusal({ "deep.conf": `server {${"location /a {".repeat(100_000)}` })).toMatch(
    /nested more than 100 deep/,
  );
  const levels = Array.from({ length: 12 }, (_, level) => [`${level}.conf`, `include ${level + 1}.conf;`.repeat(10)]);
  const bomb = { "nginx.conf": main("include 0.conf;"), ...Object.fromEntries(levels), "12.conf": "" };
  expect(await refusal(bomb, { named })).toMatch(/more than 1000000 directives/);
  expect(await refusal({ "nginx.conf": main("include /dev/zero;") })).toMatch(/not a file/);
  const backtracks = site({ server: "location ~ ^/(a+)+$ { }", location: `error_page 502 = /${"a".repeat(60)}b;` });
  expect(await refusal(backtracks)).toMatch(/site.conf:3:\d+: A location's pattern/);
});

test("four times the sites take nowhere near sixteen times the CPU", async () => {
  const config = (count) => ({
    "big.conf": Array.from({ length: count }, (_, n) =>
      site({ location: "error_page 502 = /e;" })["site.conf"].replaceAll("app", `app${n}`),
    ).join(""),
  });
  await imported(config(200));
  const [small, large] = [await cpuMsOf(() => imported(config(400))), await cpuMsOf(() => imported(config(1600)))];
  expect(large / small).toBeLessThan(10);
});

test.each(["subs_filter a b;", 'CheckRule "$SQL >= 8" BLOCK;'])("%s is a module's, not a slip", async (location) => {
  expect((await imported(site({ location }))).notes).toMatch(/site.conf:4: .*taken to be a module's/);
});
