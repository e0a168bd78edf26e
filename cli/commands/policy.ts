import { type Command, Option } from "commander";
import { placeName } from "../../core/policy.ts";
import type { Comparison, Estimate, Latency, Traffic } from "../../schemas/estimate.ts";
import { MAX_COLOS } from "../../schemas/fleet.ts";
import { compare, DEFAULT_MIN_HOLDERS, Estimator } from "../../sdk/estimate/index.ts";
import { readTrafficFile } from "../../sdk/tables/index.ts";
import { wholeNumber } from "../arguments.ts";
import { addGroup } from "../command.ts";
import { UsageError } from "../errors.ts";
import { loadFleetFile, loadTable } from "../fleet/fleet-file.ts";
import { count, note, printResult, table } from "../output.ts";
import { pointAt } from "../policy-error.ts";
import { type ApiOptions, addApiCommand, connect } from "../target.ts";

interface CheckOptions extends ApiOptions {
  everywhere?: boolean;
  fleet?: string;
  traffic?: string;
  minHolders?: number;
  against?: string;
  colos?: boolean;
}

interface Fleet {
  estimate(policy: string | null): Estimate | Promise<Estimate>;
  /** Control can open every key. Undefined when checking a file, and null when control has not declared it. */
  controlCountry?: string | null;
}

const EXAMPLE = 'geokey policy check "region: EU and not country: FR"';

const SOURCES = { measured: "measured", modelled: "modelled", mixed: "partly measured, partly modelled" };

export function registerPolicy(program: Command): void {
  addApiCommand(
    addGroup(program, "policy", "see what a policy does before using it", EXAMPLE),
    "check [text]",
    "show a policy's holders, added latency and redundancy",
    EXAMPLE,
    'geokey policy check "region: EEA" --against "country: DE" --fleet colos.csv',
  )
    .option("--everywhere", "check the absence of a policy")
    .option("--fleet <file>", "work offline from a CSV file with id, city, country, lat, lon")
    .option("--traffic <file>", "weight by a CSV file of countries and weights, not by population")
    .addOption(
      new Option("--min-holders <n>", `with --fleet, the holders required (default: ${DEFAULT_MIN_HOLDERS})`).argParser(
        wholeNumber(1, MAX_COLOS),
      ),
    )
    .option("--against <text>", "also show what changes in coming from this policy")
    .option("--colos", "also list where each colo forwards")
    .action(check);
}

async function check(text: string | undefined, options: CheckOptions): Promise<void> {
  if ((text === undefined) !== (options.everywhere === true)) {
    throw new UsageError("give either a policy, in quotes, or --everywhere");
  }
  const fleet = await openFleet(options);
  const estimateOf = async (policy: string | null): Promise<Estimate> => {
    try {
      return await fleet.estimate(policy);
    } catch (error) {
      throw pointAt(policy ?? "", error);
    }
  };
  const estimate = await estimateOf(text ?? null);
  const comparison = options.against === undefined ? undefined : compare(await estimateOf(options.against), estimate);
  printResult(options, { ...estimate, comparison, control_country: fleet.controlCountry }, [
    ...summaryLines(estimate, fleet),
    ...latencyLines(estimate),
    ...(comparison ? comparisonLines(comparison) : []),
    ...(options.colos ? coloLines(estimate) : []),
  ]);
  if (estimate.refusal) {
    note(`geokey: ${estimate.refusal.message}`);
    process.exitCode = 1;
  }
}

async function openFleet(options: CheckOptions): Promise<Fleet> {
  let traffic: Traffic | undefined;
  if (options.traffic !== undefined) traffic = await loadTable(options.traffic, readTrafficFile);
  if (options.fleet !== undefined) {
    const colos = await loadFleetFile(options.fleet);
    return new Estimator({ colos, traffic, minHolders: options.minHolders });
  }
  if (options.minHolders) throw new UsageError("--min-holders needs --fleet; control applies its own setting");
  const { client } = await connect(options);
  const controlCountry = (await client.status({})).control_country;
  return { estimate: (policy) => client.estimate({ policy, traffic }), controlCountry };
}

function summaryLines({ policy, accepted, holders, colos, redundancy }: Estimate, { controlCountry }: Fleet): string[] {
  const { cities, countries, busiest } = redundancy;
  const places = `${cities} ${cities === 1 ? "city" : "cities"} and ${countries} ${countries === 1 ? "country" : "countries"}`;
  const rows = [
    ["Policy", policy ?? "everywhere"],
    ["Verdict", accepted ? "accepted" : "refused"],
    ["Holders", `${holders.length} of ${count(colos.length, "colo")}, in ${places}`],
    ...wrapped(holders).map((line) => ["", line]),
  ];
  if (busiest && redundancy.forwarded_share > 0) {
    const load = `${busiest.id} takes ${percent(busiest.share)} of that`;
    rows.push(["Forwarded", `${percent(redundancy.forwarded_share)} of handshakes; ${load}`]);
  }
  if (controlCountry !== undefined) {
    const where = controlCountry ? `is in ${placeName("country", controlCountry)}` : "has not declared its country";
    rows.push(["Control", `can open every key, and ${where}`]);
  }
  return table(rows);
}

function latencyLines({ latency, regions, weights, source, redundancy: { busiest } }: Estimate): string[] {
  if (!latency) return [];
  const rows = [["", "mean", "median", "p95"], latencyRow("World", latency)];
  if (busiest) {
    rows.push(latencyRow(`  without ${busiest.id}`, busiest.without_colo));
    rows.push(latencyRow(`  without all of ${busiest.country}`, busiest.without_country));
  }
  rows.push(...regions.map((region) => latencyRow(region.code, region.latency)));
  const basis = `weighted by ${weights}${source ? `; round trips ${SOURCES[source]}` : ""}`;
  return ["", `Added to a first handshake, in ms (${basis})`, ...table(rows)];
}

function comparisonLines({ gained, lost, change }: Comparison): string[] {
  const signed = (ms: number): string => `${ms > 0 ? "+" : ""}${ms} ms`;
  const list = (name: string, ids: string[]): string[][] =>
    wrapped(ids.length > 0 ? ids : ["none"]).map((line, index) => [index === 0 ? name : "", line]);
  const rows = [...list("Gain the key", gained), ...list("Lose the key", lost)];
  if (change) {
    const { mean_ms, median_ms, p95_ms } = change;
    rows.push(["Latency", `mean ${signed(mean_ms)}, median ${signed(median_ms)}, p95 ${signed(p95_ms)}`]);
  }
  return ["", ...table(rows)];
}

function coloLines({ colos }: Estimate): string[] {
  const rows = colos.map((colo) => [colo.id, colo.nearest ?? "none", colo.rtt_ms ?? "", colo.source ?? ""]);
  return ["", ...table([["Colo", "Signed by", "Added ms", "Round trip"], ...rows])];
}

function latencyRow(name: string, latency: Latency | null): string[] {
  if (!latency) return [name, "none left"];
  return [name, ...[latency.mean_ms, latency.median_ms, latency.p95_ms].map((ms) => ms.toFixed(0))];
}

function wrapped(ids: string[]): string[] {
  return ids.join(" ").match(/\S.{0,66}(?= |$)/g) ?? [];
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
