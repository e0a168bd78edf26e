// How long each page and action takes, small and large. `--certificates N`.
import { parseArgs } from "node:util";
import { machine, median, printTable, ratio, summary } from "../report.ts";
import { timeActions } from "./actions.ts";
import { filledFleet } from "./fleet.ts";

const ROUNDS = 3;
const { values } = parseArgs({ options: { certificates: { type: "string", default: "5000" } }, strict: false });

async function measure(size: { colos: number; certificates: number }): Promise<Map<string, number[]>> {
  await using fleet = await filledFleet(size);
  return await timeActions(fleet, ROUNDS);
}

console.log(machine());
const small = await measure({ colos: 10, certificates: 50 });
const large = await measure({ colos: 339, certificates: Number(values.certificates) });
printTable(
  "From an action until its result is drawn, Playwright's own time included",
  ["Action", "10 colos, 50 certificates", `339 colos, ${values.certificates} certificates`, "Ratio"],
  [...small].map(([name, few]) => {
    const many = large.get(name) ?? [];
    return [name, summary(few, "ms"), summary(many, "ms"), ratio(median(many) / median(few))];
  }),
);
