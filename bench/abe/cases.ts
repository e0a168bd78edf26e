import type { Attributes } from "../../tests/abe/circl.ts";

export interface Case {
  name: string;
  /** `@` marks the end of each label. */
  policy: string;
  attributes: Attributes;
}

const EU = "AT BE BG HR CY CZ DK EE FI FR DE GR HU IE IT LV LT LU MT NL PL PT RO SK SI ES SE".split(" ");
const BARRED = "CN RU IR KP SY CU BY VE MM AF".split(" ");

const numbered = (count: number): Attributes =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`k${i}@`, `v${i}`]));
const leaves = Object.entries(numbered(50)).map(([label, value]) => `${label}: ${value}`);

export const CASES: Case[] = [
  {
    name: "CIRCL's short policy",
    policy: "(k1@: v1 or k1@: v2) and not k2@: v3",
    attributes: { "k1@": "v1", "k2@": "v2" },
  },
  {
    name: "25 two-leaf ANDs joined by OR",
    policy: Array.from({ length: 25 }, (_, i) => `(${leaves[2 * i]} and ${leaves[2 * i + 1]})`).join(" or "),
    attributes: numbered(50),
  },
  { name: "one country", policy: "country@: US", attributes: { "country@": "US" } },
  {
    name: "EU but not France",
    policy: "region@: EU and not country@: FR",
    attributes: { "region@": "EU", "country@": "DE" },
  },
  {
    name: "any of 27 countries",
    policy: EU.map((code) => `country@: ${code}`).join(" or "),
    attributes: { "country@": "DE" },
  },
  {
    name: "none of 10 countries",
    policy: BARRED.map((code) => `not country@: ${code}`).join(" and "),
    attributes: { "country@": "DE" },
  },
  { name: "50-way AND", policy: leaves.join(" and "), attributes: numbered(50) },
];

/** A key of a colo's size. */
export const COLO: Case = {
  name: "a colo's 20 labels",
  policy: "region@: EU and not country@: FR",
  attributes: { ...numbered(18), "region@": "EU", "country@": "DE" },
};

/** The case with `suffix` on every label. A new suffix gives labels that no cache has seen. */
export function withLabels({ name, policy, attributes }: Case, suffix: string): Case {
  const renamed = Object.entries(attributes).map(([label, value]) => [label.replace("@", suffix), value]);
  return { name, policy: policy.replaceAll("@", suffix), attributes: Object.fromEntries(renamed) };
}
