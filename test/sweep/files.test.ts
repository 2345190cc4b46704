import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { limitFilesOf, sweepFilesOf } from "../../library/exploration-files.js";
import { limit } from "../../library/limit.js";
import { sweep } from "../../library/sweep.js";
import { EXACT, loaded } from "./support.js";

const MORE = {
  variants: { "=1+1<script>": { "services.api.workers": 2 } },
  placeholders: { "services.api.time": "100ms" },
};

function expectSafeAndWarned(files) {
  for (const [name, content] of files) {
    if (/\.(html|svg)$/.test(name)) expect(content, name).not.toContain("1<script>");
    if (name.endsWith(".csv")) expect(content, name).not.toMatch(/(^|,)"?=1/m);
    if (name.endsWith(".svg")) expect(content, name).toContain("Rests on 1 guessed value");
  }
}

test("a sweep's tables hold its summary's figures, and names stay text in every file", async () => {
  const outcome = await sweep(await loaded(EXACT, MORE), {
    vary: { load: [1, 3], "services.api.cost": [1, 2] },
    jobs: 1,
  });
  const files = await sweepFilesOf(outcome, "brownout sweep");
  const rows = parse(files.get("sweep.csv"), { columns: true, cast: true });
  expect(rows.map((row) => [row.load, row.holds, row["users.ok"]])).toEqual(
    outcome.summary.results.map(({ values, holds, metrics }) => [values.load, String(holds), metrics["users.ok"].mean]),
  );
  expect(parse(files.get("runs.csv"))).toHaveLength(1 + 8 * 2);
  expect([...files.keys()]).toContain("charts/objectives.png");
  expectSafeAndWarned(files);
});

test("a limit's table holds its brackets, and names stay text in every file", async () => {
  const outcome = await limit(await loaded(EXACT, MORE), { range: "0.7..6.7:1", jobs: 1 });
  const files = await limitFilesOf(outcome, "brownout limit");
  expect(parse(files.get("limits.csv"), { columns: true, cast: true })).toMatchObject([
    { last_holds: 1.7, first_fails: 2.7 },
    { last_holds: 3.7, first_fails: 4.7 },
  ]);
  expectSafeAndWarned(files);
});
