// Forwarding under delay, stalls and overload. Needs Linux, two cores and `wrk`. `--only NAME`; `--soak` adds ten minutes.
import { parseArgs } from "node:util";
import { machine, printTable } from "../report.ts";
import { lightLoad, overLongLink, slowHolder, stalledPeer } from "./links.ts";
import { greedyZone, soak } from "./overload.ts";

const { values } = parseArgs({ options: { only: { type: "string" }, soak: { type: "boolean" } }, strict: false });
const parts = {
  link: overLongLink,
  light: lightLoad,
  stalled: stalledPeer,
  slow: slowHolder,
  greedy: greedyZone,
  ...(values.soak && { soak }),
};

console.log(machine());
const rows: string[][] = [];
for (const [name, run] of Object.entries(parts)) if ((values.only ?? name) === name) rows.push(...(await run()));
printTable("Forwarding", ["Case", "Measured", "Against", "Result"], rows);
