// wrangler's build command. Under `wrangler dev` it also fills in the variables file that a deploy never reads.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { newSecret } from "../cli/state/secrets.ts";
import { buildSteps } from "./build/steps.ts";

const WORKERS = {
  control: {
    steps: ["wasm", "cli", "console"],
    file: ".dev.vars",
    // workerd has no jurisdictions.
    defaults: { ROOT_SECRET: newSecret(), MIN_HOLDERS: "1", SIMULATED: "true", JURISDICTION: "" },
  },
  colo: {
    steps: ["wasm"],
    file: "deploy/cloudflare/.dev.vars",
    defaults: { COLO_SECRET: newSecret(), CONTROL_URL: "http://localhost:8787" },
  },
};

const { steps, file, defaults } = WORKERS[process.argv[2] as keyof typeof WORKERS];
if (process.env.WRANGLER_COMMAND === "dev") {
  const present = existsSync(file) ? parseEnv(readFileSync(file, "utf8")) : {};
  const missing = Object.entries(defaults).filter(([name]) => !(name in present));
  const lines = missing.map(([name, value]) => `${name}="${value}"\n`);
  if (lines.length > 0) appendFileSync(file, `\n${lines.join("")}`, { mode: 0o600 });
}
await buildSteps(steps);
