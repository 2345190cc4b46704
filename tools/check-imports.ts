// Cycles within a layer are the linter's to find.
import { readdirSync, readFileSync } from "node:fs";
import { LAYERS, wrongImports } from "./layers.js";

const paths = LAYERS.flat().flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => `${folder}/${name.replaceAll("\\", "/")}`),
);
for (const path of paths.filter((name) => name.endsWith(".ts"))) {
  for (const target of wrongImports(path, readFileSync(path, "utf8"))) {
    console.error(`${path} imports ${target}, which is not in a lower layer.`);
    process.exitCode = 1;
  }
}
