import fs, { existsSync, lstatSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { dirname, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { checkOutputFolder, defaultFolder, writeOutputFolder } from "../../library/output-folder.js";
import { manifestLine } from "../../library/output-manifest.js";
import { UserError } from "../../sim/kernel/errors.js";
import { filesIn, folderWith, ROOT, started } from "../support/command.js";

const WRITER = join(ROOT, "test/command/fixtures/write-folder.mjs");

const resultOf = (text) => ({ "summary.json": text, [`charts/${text}.svg`]: text });
const write = (folder, text) => writeOutputFolder(folder, new Map(Object.entries(resultOf(text))));
const visibleIn = (folder) =>
  Object.fromEntries(
    Object.entries(existsSync(folder) ? filesIn(folder) : {}).filter(([path]) => !path.startsWith(".")),
  );
const hiddenIn = (folder) => readdirSync(folder).filter((name) => name.startsWith(".brownout-"));

/** A folder with an earlier result, and the user's `own` files. */
async function earlier(own = {}) {
  const out = join(
    folderWith(Object.fromEntries(Object.entries(own).map(([path, text]) => [`out/${path}`, text]))),
    "out",
  );
  await write(out, "old");
  return out;
}

const FOLDERS = [
  ["of results alone", {}],
  ["with the user's files", { "notes.txt": "mine", "charts/mine.svg": "mine" }],
];

describe.each(FOLDERS)("a folder %s", (_, own) => {
  test("loses the earlier result and nothing else", async () => {
    const out = await earlier(own);
    checkOutputFolder(out);
    await write(out, "new");
    expect(visibleIn(out)).toEqual({ ...own, ...resultOf("new") });
    expect([...hiddenIn(out), ...hiddenIn(dirname(out))]).toEqual([]);
  });

  test("is never a mix after a kill at any step, and the next command clears up", async () => {
    for (let step = 1, isKilled = true; isKilled; step++) {
      const out = await earlier(own);
      isKilled = (await started(ROOT, [WRITER, out, "new", "1", String(step)]).ended).signal === "SIGKILL";
      const left = visibleIn(out);
      const ours = Object.entries(left).filter(([path]) => !(path in own));
      expect(left).toMatchObject(own);
      expect(new Set(ours.map(([, text]) => text)).size).toBeLessThanOrEqual(1);
      if (left["summary.json"] || Object.keys(own).length === 0) {
        expect([{}, resultOf("old"), resultOf("new")]).toContainEqual(Object.fromEntries(ours));
      }
      checkOutputFolder(out);
      await write(out, "next");
      expect(visibleIn(out)).toEqual({ ...own, ...resultOf("next") });
      expect([...hiddenIn(out), ...hiddenIn(dirname(out))]).toEqual([]);
      if (!isKilled) expect(step).toBeGreaterThan(5);
    }
  });

  test.each(["writeFileSync", "renameSync", "mkdirSync"])(
    "keeps a whole result when the disk fills at any %s",
    async (name) => {
      for (let step = 1, calls = Infinity; step <= calls; step++) {
        const out = await earlier(own);
        const real = fs[name];
        calls = 0;
        const spy = vi.spyOn(fs, name).mockImplementation((...args) => {
          if (++calls === step) throw Object.assign(new Error("full"), { code: "ENOSPC", errno: -28 });
          return real(...args);
        });
        syncBuiltinESMExports();
        const error = await write(out, "new").catch((thrown) => thrown);
        spy.mockRestore();
        syncBuiltinESMExports();
        if (error) calls = Infinity;
        if (step === 1 && name !== "renameSync") expect(error).toBeInstanceOf(UserError);
        if (error) expect(error.message).toMatch(/no space left on device/);
        expect(visibleIn(out)).toEqual({ ...own, ...resultOf(error ? "old" : "new") });
        expect([...hiddenIn(out), ...hiddenIn(dirname(out))]).toEqual([]);
      }
    },
  );

  test("holds one whole result after three commands write to it at once", async () => {
    const out = await earlier(own);
    const times = process.env.FUZZ_RUNS ?? "40";
    const ends = await Promise.all(["a", "b", "c"].map((text) => started(ROOT, [WRITER, out, text, times]).ended));
    expect(ends.map(({ status, stderr }) => [status, stderr])).toEqual(Array(3).fill([0, ""]));
    expect(visibleIn(out)).toEqual({ ...own, ...resultOf(visibleIn(out)["summary.json"]) });
    expect([...hiddenIn(out), ...hiddenIn(dirname(out))]).toEqual([]);
  });
});

test("earlier results are cleared away even if something arrives among them meanwhile", async () => {
  const out = await earlier();
  const spy = vi.spyOn(fs, "rmSync").mockImplementationOnce(() => {
    throw Object.assign(new Error("not empty"), { code: "ENOTEMPTY" });
  });
  syncBuiltinESMExports();
  await write(out, "new");
  spy.mockRestore();
  syncBuiltinESMExports();
  expect([visibleIn(out), hiddenIn(dirname(out))]).toEqual([resultOf("new"), []]);
});

test("an edit of one of our files is found beforehand, and survives", async () => {
  const out = await earlier();
  writeFileSync(join(out, "summary.json"), "edited");
  expect(() => checkOutputFolder(out)).toThrow(/summary\.json was edited/);
  await expect(write(out, "new")).rejects.toThrow(/summary\.json was edited/);
  expect(visibleIn(out)).toEqual({ ...resultOf("old"), "summary.json": "edited" });
});

test.each(["summary.json", "charts", "charts/new.svg"])("the user's own %s is not replaced", async (path) => {
  const out = folderWith({ [path]: "mine" });
  await expect(write(out, "new")).rejects.toThrow(/was not written by Brownout/);
  expect(filesIn(out)).toEqual({ [path]: "mine" });
});

test("a link to a folder stays a link, and a link inside it is not followed", async () => {
  const [out, elsewhere] = [await earlier(), folderWith()];
  symlinkSync(out, join(elsewhere, "link"));
  await write(join(elsewhere, "link"), "new");
  expect(lstatSync(join(elsewhere, "link")).isSymbolicLink()).toBe(true);
  expect(visibleIn(out)).toEqual(resultOf("new"));

  symlinkSync(out, join(elsewhere, "charts"));
  expect(() => checkOutputFolder(elsewhere)).toThrow(/charts was not written by Brownout/);
  await expect(write(elsewhere, "other")).rejects.toThrow(UserError);
  expect(visibleIn(out)).toEqual(resultOf("new"));
});

test("a manifest cannot claim a file outside its folder", async () => {
  const home = folderWith({ "mine.txt": "mine", "out/.brownout.sha256": manifestLine("../mine.txt", "mine") });
  await write(join(home, "out"), "new");
  expect(filesIn(home)["mine.txt"]).toBe("mine");
});

test("a folder that cannot be made is found out, and checking leaves nothing behind", () => {
  const home = folderWith({ file: "" });
  symlinkSync(join(home, "nowhere"), join(home, "dangling"));
  for (const path of ["file", "file/below", "dangling", "dangling/below", `new/${"x".repeat(300)}`]) {
    expect(() => checkOutputFolder(join(home, path)), path).toThrow(/Cannot write results/);
  }
  checkOutputFolder(join(home, "a/b/c"));
  expect(readdirSync(home).sort()).toEqual(["dangling", "file"]);
});

test.each([
  ["retry-storm", "retry-storm"],
  ["图片 服务", "图片 服务"],
  ["../../etc", "etc"],
  ["a/b\\c:d", "a-b-c-d"],
  ["..", "scenario"],
  ["nul", "nul-"],
  ["图".repeat(200), "图".repeat(66)],
])("the name %s stays one folder below results", (name, folder) => {
  expect(defaultFolder(name)).toBe(join("results", folder));
});
