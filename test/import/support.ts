import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect } from "vitest";
import { importFiles } from "../../library/import.js";
import { UserError } from "../../sim/kernel/errors.js";

const root = mkdtempSync(join(tmpdir(), "brownout-import-"));
afterAll(() => rmSync(root, { recursive: true }));

export const SHOP = join(import.meta.dirname, "fixtures/shop");
export const shopText = (name) => readFileSync(join(SHOP, name), "utf8");

/** A new folder that holds `files`. */
export function folderOf(files) {
  const folder = mkdtempSync(join(root, "f"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Imports `files`, or those of them in `named`. The folder is taken out of every place and message. */
export async function imported(files, { named = Object.keys(files), ...options } = {}) {
  const folder = folderOf(files);
  const local = (text) => text.replaceAll(`${folder}/`, "");
  try {
    const result = await importFiles(
      named.map((name) => join(folder, name)),
      options,
    );
    const lines = (diagnostics) =>
      diagnostics.map(({ file, line, message }) => local(`${file}:${line}: ${message}`)).join("\n");
    return {
      ...result,
      ...result.document,
      folder,
      yaml: local(result.yaml),
      notes: lines(result.leftOut),
      linted: lines(result.lints),
    };
  } catch (error) {
    error.message = local(error.message);
    throw error;
  }
}

/** The message of the error that the user would see. */
export async function refusal(files, options) {
  const error = await imported(files, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  return error.message;
}

/** A site whose `location /` passes to `app`. The upstream is on line 1, `http` on 2, `server` on 3, `location` on 4. */
export function site({ upstream = "server 10.0.0.1; server 10.0.0.2;", http = "", server = "", location = "" } = {}) {
  const text = `upstream app { zone app 64k; ${upstream} }\n${http}\nserver { ${server}\nlocation / { proxy_pass http://app; ${location} }\n}\n`;
  return { "site.conf": text };
}

export function deployment(container = {}, spec = {}, pod = {}, kind = "Deployment") {
  const template = {
    metadata: { labels: { app: "api" } },
    spec: { containers: [{ name: "api", ...container }], ...pod },
  };
  return { apiVersion: "apps/v1", kind, metadata: { name: "api" }, spec: { template, ...spec } };
}

/** CPU time, which other work on the machine does not stretch. */
export async function cpuMsOf(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}
