import { expect, test } from "vitest";
import { verdict } from "../../sdk/estimate/verdict.ts";
import { loadFleetFile } from "../fleet/fleet-file.ts";
import { packagePath } from "../launcher/sites.ts";

const colos = await loadFleetFile(packagePath("cli/dev/demo-fleet.csv"));
const accepted = (policy: string, minHolders: number) => verdict({ policy, colos, minHolders }).accepted;

test.each([
  ..."EU EEA AFR APAC EEUR ENAM ME OC SAM WEUR WNAM".split(" ").map((region) => `region: ${region}`),
  ..."US DE JP IN AU".split(" ").map((country) => `country: ${country}`),
  "security: high",
  "compliance: fips",
])("%s has three holders", (policy) => {
  expect(accepted(policy, 3)).toBe(true);
});

test.each(["FR", "RU", "HK"])("%s has a colo", (country) => {
  expect(accepted(`country: ${country}`, 1)).toBe(true);
});
