import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { loadScenario, SCENARIO_BYTES_MAX, scenarioFromObject, scenarioFromText } from "../../input/scenario-file.js";
import { NESTING_MAX } from "../../input/scenario-syntax.js";
import { ALIASED_VALUES_MAX, readLocated } from "../../input/scenario-text.js";
import { InputError } from "../../input/source.js";
import { cellOf, cellsOf, load } from "../../library/load.js";
import { scenarioYaml } from "../../library/results.js";
import { folderWith, SHOP } from "../support/command.js";

async function errorsOf(text) {
  try {
    cellsOf(await scenarioFromText(text, { file: "s.yaml" }));
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.message.split("\n");
  }
}

describe("a file as people save or paste it reads as the clean one", () => {
  const tabbed = (text, width) =>
    text.replace(new RegExp(`^( {${width}})+`, "gm"), (spaces) => "\t".repeat(spaces.length / width));
  test.each(
    Object.entries({
      "a byte-order mark": `\ufeff${SHOP}`,
      CRLF: SHOP.replaceAll("\n", "\r\n"),
      CR: SHOP.replaceAll("\n", "\r"),
      "non-breaking spaces": SHOP.replaceAll(" ", "\u00a0"),
      "tabs for indenting": tabbed(SHOP, 2),
      "tabs, then spaces to line up with a dash": tabbed(SHOP, 2).replace(/^\t\t(at|for|do|zone):/gm, "\t  $1:"),
      "tabs after colons": SHOP.replaceAll(": ", ":\t"),
      "curly quotes": SHOP.replace("10/s", "“10/s”").replace("call: api", "“call”: ‘api’"),
      "document markers": `---\n${SHOP}---\n# the end\n`,
      JSON: JSON.stringify(parse(SHOP)),
      "JSON with tabs": JSON.stringify(parse(SHOP), null, "\t"),
    }),
  )("%s", async (_, text) => {
    expect((await scenarioFromText(text, { file: "shop.yaml" })).document).toEqual({ name: "shop", ...parse(SHOP) });
  });

  test("a name is the same whether its accent is one character or two", async () => {
    const text = SHOP.replace("call: api", "call: caf\u00e9").replace("  api:", "  cafe\u0301:");
    expect(Object.keys(cellOf(await scenarioFromText(text)).scenario.services)).toEqual(["caf\u00e9"]);
  });

  test("anchors and merge keys mean what YAML says", () => {
    const text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\nd: {<<: *b, z: 4}\ne: [*a]";
    expect(readLocated(text, "f").value).toEqual(parse(text, { merge: true }));
  });

  test("a key that looks like a number keeps its spelling", () => {
    expect(readLocated("1.10: a\n1.1: b", "f").value).toEqual({ "1.10": "a", "1.1": "b" });
  });
});

describe("an error names its place and its cause", () => {
  test.each([
    ["instances:", "replicas:", /"replicas". Did you mean "instances"/],
    ["time: 20ms", "time: { median: 20ms, p99: 1s }", /"median". Did you mean "p50"/],
    ["web.success_rate", "web.availability", /Did you mean "success_rate"/],
    ["web.success_rate", "web.latency.p99", /Did you mean "p99"/],
    ["web.success_rate", "web.xyzzy", /Choose from: .*success_rate.*p99/],
    ["{ attempts: 2 }", "2", /not 2. Choose from: attempts/],
  ])("another tool's word for %s leads to ours", async (ours, theirs, message) => {
    expect((await errorsOf(SHOP.replace(ours, theirs))).join("\n")).toMatch(message);
  });

  test("all errors come at once, in the order of the file", async () => {
    const text = SHOP.replace("rate: 10/s", "rate: 10")
      .replace("instances:", "instanses:")
      .replace("zone: b", "zone: c");
    expect(await errorsOf(text)).toEqual([
      expect.stringMatching(/^s\.yaml:9:11: 10 needs a unit/),
      's.yaml:13:5: Unknown key "instanses". Did you mean "instances"?',
      expect.stringMatching(/^s\.yaml:20:11: Unknown zone "c"/),
    ]);
  });

  test.each([
    ["a missing key, at its parent", SHOP.replace("    call: api\n", ""), /^s\.yaml:7:3: The key "call" is required/],
    ["inside a variant's dotted key", SHOP.replace("attempts: 2", "attempts: x"), /^s\.yaml:23:36: Expected a number/],
    ["a variant's unknown path", SHOP.replace("clients.web.retry", "clients.wbe.retry"), /^s\.yaml:23:5: .*"web"/],
    [
      "after a tab, which is one column",
      "duration: 1m\nclients:\n\tweb:\n\t\tcall: nobody\nservices: {}",
      /^s\.yaml:4:9: Unknown service/,
    ],
    [
      "in a merged map, at its anchor",
      "duration: 1m\nclients:\n  a: &a {call: x}\n  b: {<<: *a}\nservices: {}",
      /^s\.yaml:3:16: Unknown service/,
    ],
    ["a key given twice", `${SHOP}runs: 3\n`, /^s\.yaml:28:1: The key "runs" is given twice\. The first is on line 4/],
    ["tabs mixed with spaces", SHOP.replace("    call", "\tcall"), /^s\.yaml:8:1: .*both tabs and spaces/],
    ["no space after a colon", SHOP.replace("attempts: 2", "attempts:2"), /^s\.yaml:23:26: .*space after its colon/],
    ["curly quotes that would have to quote", "description: “a: b”\n", /^s\.yaml:1:\d+: Curly quotes/],
    ["a Markdown fence", `\`\`\`yaml\n${SHOP}\`\`\`\n`, /^s\.yaml:1:1: This line is a Markdown fence/],
    ["a comment as in JavaScript", '// mine\n{ "runs": 1 }\n', /^s\.yaml:1:1: A comment begins with "#"/],
    ["an empty file", "# nothing\n", /^s\.yaml:1:1: The scenario is empty/],
    ["a list", "- a\n", /^s\.yaml:1:1: .*this is a list/],
    ["several documents", `${SHOP}---\nruns: 3\n`, /^s\.yaml:28:1: A second document/],
    ["UTF-16", Buffer.from(SHOP, "utf16le").toString(), /Save it as UTF-8/],
    ["a Kubernetes manifest", "apiVersion: apps/v1\nkind: Deployment\n", /brownout import/],
    ["an unrendered template", "runs: {{ .Values.runs }}\n", /^s\.yaml:1:8: .*template/],
    ["an alias to itself", "a: &a [*a]\n", /^s\.yaml:1:8: The alias/],
    ["a key that would change prototypes", "__proto__: {runs: 1}\n", /cannot be used as a name/],
  ])("%s", async (_, text, message) => {
    expect((await errorsOf(text))[0]).toMatch(message);
  });

  test("a folder and a missing file say what to do", async () => {
    await expect(loadScenario(folderWith())).rejects.toThrow(/is a folder/);
    await expect(loadScenario("retry-strom")).rejects.toThrow(/Did you mean "retry-storm"/);
    await expect(loadScenario(join(folderWith({ a: "" }), "a/b.yaml"))).rejects.toThrow(/cannot be read/);
  });

  test("an object's errors name their paths", async () => {
    const loaded = await scenarioFromObject({ ...parse(SHOP), load: Number.NaN });
    expect(() => cellsOf(loaded)).toThrow(/^scenario: load: Expected a number/);
  });
});

describe("limits hold from both sides", () => {
  test("size", async () => {
    const padded = (bytes) => `${SHOP}#`.padEnd(bytes, "x");
    expect(await errorsOf(padded(SCENARIO_BYTES_MAX))).toEqual([]);
    expect((await errorsOf(padded(SCENARIO_BYTES_MAX + 1)))[0]).toMatch(/at most 4 MiB/);
  });

  test("nesting, also through aliases", () => {
    const nested = (depth, inner = "1") => "[".repeat(depth) + inner + "]".repeat(depth);
    expect(readLocated(nested(NESTING_MAX), "f").value.flat(Infinity)).toEqual([1]);
    for (const text of [
      nested(NESTING_MAX + 1),
      "[".repeat(1e6),
      "- ".repeat(1e6),
      `[&a ${nested(60)}, ${nested(60, "*a")}]`,
    ]) {
      expect(() => readLocated(text, "f")).toThrow(/nested more than 100/);
    }
  });

  test("aliases", () => {
    const copies = (count) => `[&a [${Array(999).fill(0)}], ${Array(count).fill("*a")}]`;
    expect(readLocated(copies(ALIASED_VALUES_MAX / 1000), "f").value).toHaveLength(201);
    expect(() => readLocated(copies(ALIASED_VALUES_MAX / 1000 + 1), "f")).toThrow(/Aliases stand for more/);
    const bomb = Array.from(
      { length: 30 },
      (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`,
    );
    expect(() => readLocated(`l0: &l0 x\n${bomb.join("\n")}`, "f")).toThrow(/Aliases stand for more/);
  });
});

test("a mangled file is read or refused, and never crashes the loader", async () => {
  const piece = fc.constantFrom(
    ..."\t\n:-,[]{}&*!|>\"'#?%@“”".split(""),
    "<<: ",
    "*a",
    "&a ",
    "null",
    "---\n",
    "file: ",
    ": ",
    "",
  );
  const edits = fc.array(fc.tuple(fc.nat(SHOP.length), fc.nat(8), piece), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.property(edits, async (list) => {
      const text = list.reduce((whole, [at, length, put]) => whole.slice(0, at) + put + whole.slice(at + length), SHOP);
      for (const line of await errorsOf(text)) expect(line).toMatch(/^s\.yaml:[1-9]\d*:[1-9]\d*: ./);
    }),
    { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 500) },
  );
});

test("the scenario in an output folder reads back as it was, whatever its text", async () => {
  const text = fc.oneof(
    fc.string(),
    fc.constantFrom("“a”", "1.10", "null", "a\n\tb", "0x10", "a: b", "#", "<<", "a\u00a0b"),
  );
  await fc.assert(
    fc.property(
      fc.dictionary(
        text.filter((key) => key !== "__proto__" && key !== "<<"),
        fc.oneof(text, fc.integer(), fc.array(fc.record({ text }))),
      ),
      (map) => {
        const once = readLocated(JSON.stringify({ map }), "f").value;
        expect(readLocated(scenarioYaml(once, "a\ncomment"), "f").value).toEqual(once);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

describe("traffic files", () => {
  const files = (scenario) => ({
    "sub/s.yaml": `duration: 1m\nclients: {web: {call: api, rate: {file: t.csv, column: a}}}\nservices: {api: {time: 1ms}}\n${scenario}`,
    "sub/t.csv": "time,a,b\n0,1,10\n30,2,20\n",
    "sub/u.csv": "time,a\n0,7\n30,8\n",
  });
  const ratesOf = (stages) => stages.map(({ rate }) => rate);
  const loadWith = (scenario, set) => load(join(folderWith(files(scenario)), "sub/s.yaml"), { set });

  test("are read beside the scenario, wherever a rate is given", async () => {
    const loaded = await loadWith(`
variants: {other: {clients.web.rate: {file: u.csv}}}
events: [{at: 1s, do: set, values: {clients.web.rate: {file: t.csv, column: b}}}]`);
    const [base, other] = cellsOf(loaded).map(({ scenario }) => scenario);
    expect(ratesOf(base.clients.web.rate)).toEqual([1, 2]);
    expect(ratesOf(other.clients.web.rate)).toEqual([7, 8]);
    expect(ratesOf(base.events[0].changes[0].value)).toEqual([10, 20]);
    expect(JSON.stringify(loaded.document)).not.toContain(".csv");
  });

  test("a case or an override may name another column or file", async () => {
    const rates = (loaded) => cellsOf(loaded).map(({ scenario }) => ratesOf(scenario.clients.web.rate));
    expect(rates(await loadWith("cases: {b: {clients.web.rate.column: b}}"))).toEqual([
      [1, 2],
      [10, 20],
    ]);
    expect(rates(await loadWith("", { "clients.web.rate.file": "u.csv" }))).toEqual([[7, 8]]);
    expect(rates(await loadWith("", { "clients.web.rate": { file: "u.csv" } }))).toEqual([[7, 8]]);
  });

  test("a variant cannot change part of the traffic that a case changes too", async () => {
    const both = "cases: {u: {clients.web.rate.file: u.csv}}\nvariants: {b: {clients.web.rate.column: b}}";
    await expect(loadWith(both)).rejects.toThrow(/s\.yaml:5:16: .*give all of it here/);
  });

  test("a missing file and an unknown option are errors", async () => {
    await expect(loadWith("cases: {x: {clients.web.rate: {file: no.csv}}}")).rejects.toThrow(/no\.csv/);
    await expect(loadWith("cases: {x: {clients.web.rate: {file: u.csv, colum: a}}}")).rejects.toThrow(
      /s\.yaml:4:45: .*"column"/,
    );
  });
});
