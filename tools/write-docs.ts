import { readFileSync, writeFileSync } from "node:fs";
import { PAGES, refreshed } from "./references.js";

for (const page of PAGES) writeFileSync(page, refreshed(readFileSync(page, "utf8")));
