import { isAbsolute } from "node:path";
import { defineConfig, type RolldownOptions } from "rolldown";

/** The bundler supplies these itself. */
const HELPERS = "@oxc-project/runtime";

/** Our own modules are joined; packages stay where npm put them. */
function forNode(input: string[]): RolldownOptions {
  return {
    input: Object.fromEntries(input.map((name) => [name, `./${name}.ts`])),
    platform: "node",
    external: (id) => !id.startsWith(".") && !isAbsolute(id) && !id.startsWith(HELPERS),
    treeshake: { moduleSideEffects: "no-external" },
    output: { dir: "dist", chunkFileNames: "chunks/[name].js", topLevelVar: false, comments: false },
  };
}

export default defineConfig([
  forNode([
    "index",
    "cli/main",
    "library/output-folder",
    "tools/write-docs",
    "tools/write-schema",
    "validate/main",
    "bench/main",
    "bench/usage",
    "bench/through-library",
    "examples/custom-policies/compare",
    "examples/custom-policies/policies",
  ]),
  // The simulator gets a file of its own: V8 folds constants and inlines calls only within one module.
  forNode(["analysis/runner/thread"]),
  {
    input: "./analysis/report/browser/main.ts",
    output: { file: "dist/report-script.js", format: "iife", minify: true },
  },
]);
