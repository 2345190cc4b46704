import { writeFileSync } from "node:fs";
import { SCHEMA_FILE } from "../cli/shipped.js";
import { jsonSchema } from "../sim/scenario/schema/walk.js";

writeFileSync(SCHEMA_FILE, `${JSON.stringify(jsonSchema(), null, 2)}\n`);
