// Rewrites schemas/openapi.json. A test fails while that file is out of date.
import { writeFileSync } from "node:fs";
import manifest from "../package.json" with { type: "json" };
import { openApiDocument } from "../schemas/openapi.ts";

writeFileSync("schemas/openapi.json", `${JSON.stringify(openApiDocument(manifest.version), null, 1)}\n`);
