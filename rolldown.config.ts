import { readFileSync } from "node:fs";
import { basename, isAbsolute } from "node:path";
import { defineConfig, type OutputOptions, type RenderedChunk, type RolldownOptions } from "rolldown";

/** Every command loads these, and as their hundreds of files they would take a third of `check`'s time. */
const JOINED = ["commander", "yaml", "zod"];
/** The bundler supplies these itself. */
const HELPERS = "@oxc-project/runtime";

/** The licences of the packages whose code is in a chunk. */
function licencesIn({ moduleIds }: RenderedChunk): string {
  const folders = new Set(moduleIds.flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []));
  return [...folders]
    .map((folder) => `/*! ${basename(folder)}\n${readFileSync(`${folder}/LICENSE`, "utf8")}*/`)
    .join("\n");
}

function forNode(input: string[], output: OutputOptions): RolldownOptions {
  return {
    input: Object.fromEntries(input.map((name) => [name, `./${name}.ts`])),
    platform: "node",
    external: (id) => !id.startsWith(".") && !isAbsolute(id) && !id.startsWith(HELPERS) && !JOINED.includes(id),
    treeshake: { moduleSideEffects: "no-external" },
    output: { dir: "dist", topLevelVar: false, comments: false, postFooter: licencesIn, ...output },
  };
}

const ENTRIES = [
  "index",
  "cli/main",
  "library/output-folder",
  "tools/check-imports",
  "tools/write-docs",
  "tools/write-schema",
  "validate/main",
  "bench/main",
  "bench/usage",
  "bench/through-library",
];

export default defineConfig([
  forNode(ENTRIES, { chunkFileNames: "chunks/[name].js" }),
  // The simulator is one CommonJS file: only there does V8 take its constants and functions for fixed.
  forNode(["analysis/runner/thread"], { format: "cjs", entryFileNames: "[name].cjs", strict: true }),
  {
    input: "./analysis/report/browser/main.ts",
    output: { file: "dist/report-script.js", format: "iife", minify: true },
  },
]);
