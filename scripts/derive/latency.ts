// Fits the latency model and writes core/latency/coefficients.ts. Usage: node scripts/derive/latency.ts FILE, where
// FILE is CSV with from_country, from_lat, from_lon, the same three for to, and rtt_ms.

import { readFileSync, writeFileSync } from "node:fs";
import Papa from "papaparse";
import { LINKS, ZONES } from "../../core/latency/backbone.ts";
import { buildModel, type Coefficients, distanceKm, type Located, locate } from "../../core/latency/model.ts";
import { sum } from "../../sdk/estimate/statistics.ts";

interface Measurement {
  ends: [Located, Located];
  ms: number;
}

/** Light in fibre needs 0.0098 ms for each kilometre there and back. */
const START: Coefficients = {
  sameCityMs: 1.5,
  accessMs: 4,
  accessKm: 200,
  landMsPerKm: 0.0135,
  linkMsPerKm: 0.0105,
  factors: {},
};
const FITTED = ["accessMs", "landMsPerKm", "linkMsPerKm"] as const;
/** How hard each factor is pulled towards 1, so that one with few measurements keeps its assumed value. */
const SHRINKAGE = 3;
/** Relative errors beyond this count linearly, so that one odd route cannot drag the rest. */
const OUTLIER = 0.05;
const STEPS = [0.2, 0.1, 0.1, 0.05, 0.05, 0.02, 0.02];
const FOLDS = 10;
const SAME_CITY_KM = 100;

const measurements = readMeasurements(process.argv[2] ?? "");
const cities = findCities(measurements);
const heldOut = Array.from({ length: FOLDS }, (_, fold) => {
  const left = cities.filter((_, index) => index % FOLDS === fold);
  const touched = new Set(measurements.filter(({ ends }) => ends.some((end) => left.some((city) => near(end, city)))));
  return errors(fitTo(measurements.filter((measurement) => !touched.has(measurement))), [...touched]);
});
const fitted = fitTo(measurements);
console.log(`${measurements.length} pairs, ${cities.length} cities`);
report("before fitting", errors(START, measurements));
report("on the pairs in the fit", errors(fitted, measurements));
report(`on cities left out (${FOLDS} folds)`, heldOut.flat());

const rounded = JSON.stringify(fitted, (_, value) => (typeof value === "number" ? +value.toPrecision(3) : value), 2);
writeFileSync(
  new URL("../../core/latency/coefficients.ts", import.meta.url),
  `// Written by scripts/derive/latency.ts. Fitted to Microsoft's Azure network round-trip latency statistics of
// July 2026 (CC BY 4.0), with directions averaged and coordinates model-assigned by city.

import type { Coefficients } from "./model.ts";

export const COEFFICIENTS: Coefficients = ${rounded};
`,
);

function readMeasurements(path: string): Measurement[] {
  const { data } = Papa.parse<Record<string, string>>(readFileSync(path, "utf8"), {
    header: true,
    skipEmptyLines: true,
  });
  return data.map((row, index) => {
    const number = (column: string): number => {
      const value = Number.parseFloat(row[column] ?? "");
      if (Number.isNaN(value)) throw new Error(`Row ${index + 2}: ${column} is not a number`);
      return value;
    };
    const end = (side: string): Located =>
      locate({ country: row[`${side}_country`] ?? "", lat: number(`${side}_lat`), lon: number(`${side}_lon`) });
    return { ends: [end("from"), end("to")], ms: number("rtt_ms") };
  });
}

function near(a: Located, b: Located): boolean {
  return distanceKm(a.point, b.point) < SAME_CITY_KM;
}

function findCities(all: Measurement[]): Located[] {
  const found: Located[] = [];
  for (const end of all.flatMap(({ ends }) => ends)) {
    if (!found.some((city) => near(end, city))) found.push(end);
  }
  return found;
}

/** Coordinate descent: the model takes the quickest route, so it has no smooth gradient to follow. */
function fitTo(training: Measurement[]): Coefficients {
  const best = structuredClone(START);
  let lowest = loss(best, training);
  const tune = <Name extends string>(values: Partial<Record<Name, number>>, name: Name, step: number): void => {
    for (const scale of [Math.exp(step), Math.exp(-step)]) {
      const before = values[name];
      values[name] = (before ?? 1) * scale;
      const tried = loss(best, training);
      if (tried < lowest) {
        lowest = tried;
        return;
      }
      if (before === undefined) delete values[name];
      else values[name] = before;
    }
  };
  for (const step of STEPS) {
    for (const name of FITTED) tune(best, name, step);
    for (const name of [...Object.keys(ZONES), ...Object.keys(LINKS)]) tune(best.factors, name, step);
  }
  return best;
}

function loss(coefficients: Coefficients, training: Measurement[]): number {
  const model = buildModel(coefficients);
  const misfit = training.map(({ ends, ms }) => Math.hypot(Math.log(model(...ends) / ms), OUTLIER));
  return sum(misfit) + SHRINKAGE * sum(Object.values(coefficients.factors).map((factor) => Math.log(factor) ** 2));
}

function errors(coefficients: Coefficients, test: Measurement[]): number[] {
  const model = buildModel(coefficients);
  return test.map(({ ends, ms }) => Math.abs(model(...ends) - ms) / ms);
}

function report(what: string, relative: number[]): void {
  const sorted = relative.toSorted((a, b) => a - b);
  const at = (part: number): string => `${((sorted[Math.floor(sorted.length * part)] ?? 0) * 100).toFixed(1)}%`;
  console.log(`Error ${what}: median ${at(0.5)}, p90 ${at(0.9)}`);
}
