import * as fc from "fast-check";
import { expect, test } from "vitest";
import { jsonFile } from "../../analysis/report/json.js";

test("JSON made in pieces is what JSON.stringify gives", async () => {
  const entries = fc.dictionary(fc.string({ unit: "binary" }), fc.option(fc.jsonValue(), { nil: undefined }));
  const result = fc.record({ series: entries, worst_run: fc.record({ series: fc.jsonValue() }), other: entries });
  await fc.assert(
    fc.property(fc.record({ results: fc.array(result) }), (summary) => {
      expect(jsonFile(summary).toString()).toBe(`${JSON.stringify(summary)}\n`);
    }),
    { seed: 1 },
  );
});
