import { expect, test, vi } from "vitest";
import { limit } from "../../library/limit.js";
import { sweep } from "../../library/sweep.js";
import { UserError } from "../../sim/kernel/errors.js";
import { brownout, filesIn, folderWith } from "../support/command.js";
import { LOSS, loaded } from "./support.js";

async function expectRefusal(explore, options, message) {
  const onProgress = vi.fn();
  const error = await explore(await loaded(LOSS), { ...options, onProgress }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toContain(message);
  expect(onProgress).not.toHaveBeenCalled();
}

test.each([
  [{ load: "3..1:1" }, "write 1..3"],
  [{ load: "1..3" }, "needs a step, as in 1..3:0.2"],
  [{ load: "1..3:0" }, "must be more than 0"],
  [{ load: [] }, "There are no values"],
  [{ "clients.users.timeout": "1..3:1" }, "needs a unit"],
  [{ "clients.users.timeout": "1s..3Mi:1s" }, "3Mi"],
  [{ "services.api.instanses": "1..3" }, 'Did you mean "instances"?'],
  [{ "services.api.workers": [1, 2, 2.5, 3] }, "not 2.5"],
  [{ seed: [1, 2] }, "cannot be varied"],
  [{ load: "1..1e9:1" }, "the limit is 20,000"],
  [{ load: "1..200:1", "services.api.workers": "1..101" }, "20,200 cells"],
])("a sweep of %j is refused before any run", (vary, message) => expectRefusal(sweep, { vary }, message));

test.each([
  [{ runs: 1000, vary: { load: "1..201:1" } }, "201,000 runs"],
  [{ minimize: "users.p98" }, 'Unknown metric "p98"'],
  [{ minimize: "cost" }, "No service has a `cost`"],
])("a sweep with %j is refused before any run", (options, message) =>
  expectRefusal(sweep, { vary: { load: [1, 2] }, ...options }, message),
);

test.each([
  [{ range: "1,2,3" }, "is not a range"],
  [{ range: "1..1e9" }, "raise `limits.requests`"],
  [{ path: "services.apj.workers", range: "1..9" }, 'Did you mean "api"?'],
  [{ set: { slo: [] } }, "has no objectives"],
])("a limit with %j is refused before any run", (options, message) => expectRefusal(limit, options, message));

test.each([
  ["sweep", "clients.users.rate=1,000/s,2,000/s", "write a thousand as 1000"],
  ["limit", "load=3..1", "write 1..3"],
])("%s --vary %s exits with 104, and writes nothing", (command, vary, message) => {
  const cwd = folderWith({ "loss.yaml": LOSS });
  const { status, stdout, stderr } = brownout(cwd, [command, "loss.yaml", "--vary", vary]);
  expect([status, stdout, stderr]).toEqual([104, "", expect.stringContaining(message)]);
  expect(Object.keys(filesIn(cwd))).toEqual(["loss.yaml"]);
});
