// Signing at a colo. Needs Linux, two cores, `wrk` and `vault`. `--only warm|spread|cold`, `--rounds N`, `--seconds N`.
import { spawnSync } from "node:child_process";
import { parseArgs } from "node:util";
import { startFleet } from "../../tests/support/fleet.ts";
import { machine } from "../report.ts";
import { coldSigning } from "./cold.ts";
import { spreadSigning, warmSigning } from "./warm.ts";

const { values } = parseArgs({
  options: { only: { type: "string" }, rounds: { type: "string" }, seconds: { type: "string" } },
  strict: false,
});
const effort = { rounds: Number(values.rounds ?? 5), seconds: Number(values.seconds ?? 2) };
const PARTS = [
  { name: "warm", run: warmSigning, needs: ["wrk", "vault"] },
  { name: "spread", run: spreadSigning, needs: ["wrk"] },
  { name: "cold", run: coldSigning, needs: [] },
];

console.log(machine());
for (const { name, run, needs } of PARTS.filter((part) => (values.only ?? part.name) === part.name)) {
  const missing = needs.filter((command) => spawnSync(command, ["--version"]).error);
  if (missing.length > 0) {
    console.log(`\nSkipped "${name}": it needs ${missing.join(" and ")} on PATH.`);
    continue;
  }
  const fleet = await startFleet({ colos: ["FRA"], minHolders: 1 });
  try {
    await run(fleet, effort);
  } finally {
    await fleet.stop();
  }
}
