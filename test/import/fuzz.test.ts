import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseNginx } from "../../input/import/nginx/parse.js";
import { layersOfProperties } from "../../input/import/spring/files.js";
import { InputError } from "../../input/source.js";
import { importFiles } from "../../library/import.js";
import { resolveCell } from "../../sim/scenario/cells.js";
import { imported, SHOP, shopText, site } from "./support.js";

const runs = { seed: Number(process.env.FUZZ_SEED ?? 6), numRuns: Number(process.env.FUZZ_RUNS ?? 200) };
const anyText = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.string({ unit: fc.constantFrom(..."ab1.:;{}[]#$\"'\\ \n\t=!-/") }),
);

test("any directives, written with quotes, are read back as they were", async () => {
  const { block } = fc.letrec((tie) => ({
    block: fc.array(
      fc.record({
        name: anyText,
        args: fc.array(anyText, { maxLength: 3 }),
        block: fc.option(tie("block"), { nil: undefined, freq: 2, maxDepth: 2 }),
      }),
      { maxLength: 3 },
    ),
  }));
  const quoted = (word) => `"${word.replace(/["\\]/g, "\\$&")}"`;
  const written = (list) =>
    list
      .map((it) => [it.name, ...it.args].map(quoted).join(" ") + (it.block ? `{ ${written(it.block)}}` : "; # }\n"))
      .join("");
  const bare = (list) => list.map(({ name, args, block }) => ({ name, args, block: block && bare(block) }));
  await fc.assert(
    fc.property(block, (list) => void expect(bare(parseNginx(written(list), "f"))).toEqual(bare(list))),
    runs,
  );
});

test("any value, escaped as Java does, is read back from a properties file", async () => {
  const escaped = (text) => text.replace(/[^a-z]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const readBack = (text) =>
    layersOfProperties({ file: "f", text: `a.b = \\\n  ${escaped(text)}\nc=d` })[0].get("ab").text;
  await fc.assert(
    fc.property(anyText, (text) => readBack(text) === text),
    runs,
  );
});

test("any name becomes a service whose YAML reads back and whose placeholders hold", async () => {
  const name = fc.oneof(
    anyText,
    fc.constantFrom("__proto__", "constructor", "null", "1e3", "0x10", "007", "a[0]", "a/b", "a..b", "日本語", "a:"),
  );
  const holds = async (text) => {
    const { yaml, document } = await imported({
      "a\nb: #.conf": `upstream "${text.replace(/["\\]/g, "\\$&")}" { server web; }`,
    });
    expect(parse(yaml)).toEqual(document);
    // The rate, the name's addresses, the service's workers and time, and NGINX's own workers.
    expect(resolveCell(document).scenario.placeholders).toHaveLength(5);
  };
  await fc.assert(fc.property(name, holds), { ...runs, numRuns: runs.numRuns / 2 });
});

test("no secret is copied", async () => {
  const { yaml, leftOut, lints } = await importFiles(
    ["nginx.conf", "orders.yaml", "application.yml"].map((name) => join(SHOP, name)),
  );
  expect(JSON.stringify([yaml, leftOut, lints])).not.toContain("s3cr3t");
  const location = `location /s3cr3t { proxy_pass https://bob:s3cr3t@api.example/s3cr3t?key=s3cr3t; }
    location /b { proxy_pass http://bob:a/s3cr3t@b.example; } location /c { proxy_pass http://app; proxy_read_timeout 1s; set $key x;s3cr3t; }`;
  const result = await imported(site({ server: location }));
  expect(Object.keys(result.services)).toEqual(["app", "api.example", "b.example"]);
  expect(result.yaml + result.linted).not.toMatch(/s3cr3t|bob/);
});

const ORIGINALS = {
  "site.conf": shopText("nginx.conf")
    .replace(/ *include.*\.conf;/, () => shopText("conf.d/shop.conf"))
    .replace(/include snip.*/, shopText("snippets/retry.conf")),
  "orders.yaml": shopText("orders.yaml"),
  "application.yml": shopText("application.yml"),
  "application.properties": `spring.datasource.password=s3cr3t\nspring.datasource.url=jdbc:mysql://u:s3cr3t@db/x\nserver.tomcat.threads.max=20
spring.datasource.hikari.minimum-idle=2\nresilience4j.retry.instances.a.wait-duration=1s\nresilience4j.retry.instances.a.enableRandomizedWait=true
resilience4j.circuitbreaker.configs.default.slidingWindowSize=5\nresilience4j.circuitbreaker.instances.a.baseConfig=default\n`,
};

test.each(Object.keys(ORIGINALS))(
  "a damaged %s gives a scenario or an error with a line, and never a secret",
  async (name) => {
    const junk = fc.constantFrom(
      "",
      "",
      "0",
      "-1",
      "99999999999999999999",
      "null",
      "[]",
      "{}",
      "$x",
      "__proto__",
      "\n",
      "\n---\n",
      ...` ;{}"'\\#:=*&!|@[\t`,
    );
    const edit = fc.record({ at: fc.nat(), from: fc.option(fc.nat(), { freq: 2 }), junk, keeps: fc.boolean() });
    const outcomes = new Set();
    const survives = async (edits) => {
      const words = ORIGINALS[name].split(/(?<=[\s;=])(?=\S)|(?<=\S)(?=[\s;])/);
      for (const { at, from, junk, keeps } of edits) {
        // A secret that is moved to where a name belongs is a name.
        const other =
          from === null || words[from % words.length].includes("s3cr3t") ? junk : words[from % words.length];
        words[at % words.length] = other + (keeps ? words[at % words.length] : "");
      }
      const result = await imported({ [name]: words.join("") }).catch((error) => error);
      outcomes.add(result instanceof Error);
      if (result instanceof Error && !(result instanceof InputError)) throw result;
      if (result instanceof InputError) expect(result.message).toMatch(/^[\w.]+:[1-9]\d*:\d+: /);
      else expect(parse(result.yaml)).toEqual(result.document);
      expect(result.message ?? result.yaml + result.linted).not.toContain("s3cr3t");
    };
    await fc.assert(fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), survives), runs);
    expect(outcomes.size).toBe(2);
  },
);
