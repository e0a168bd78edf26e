import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { setup } from "#wasm";
import { canonicalise, normaliseSite, PolicyError, type Site, satisfying, tokenise, Vocabulary } from "./policy.ts";

const site = (id: string, country: string, lon: number, labels = {}, relay = false): Site => ({
  id,
  country,
  lon,
  labels,
  relay,
});
const sites = [
  site("FRA", "DE", 9, { security: ["high"], compliance: ["fips", "soc2"], tier: ["gold"] }),
  site("CDG", "FR", 3, { security: ["standard"], tier: ["silver"] }),
  site("RUN", "RE", 55, { compliance: ["fips"] }),
  site("OSL", "NO", 11, { region: ["NORDICS"], tier: ["gold"] }),
  site("WDH", "NA", 17),
  site("PEK", "CN", 116, { security: ["high"] }),
  site("HKG", "HK", 114),
  site("SJC", "US", -122, { security: ["high"], compliance: ["soc2"] }),
  site("GUM", "GU", 145),
  site("CF", "DE", 9, { security: ["high"], tier: ["gold"] }, true),
];
const vocabulary = new Vocabulary(sites);
const attributes = sites.map((each) => vocabulary.attributesOf(each));
const holds = (text: string | null) => satisfying(vocabulary.compile(text).abe, attributes);

type Tree = { label: string; value: string } | { not: Tree } | { joint: "and" | "or"; members: Tree[] };

const MEMBERS = { EU: "DE FR", EEA: "DE FR NO", AFR: "RE NA", APAC: "CN HK", OC: "GU", WNAM: "US", NORDICS: "NO" };
const STATES = { RE: "FR", HK: "CN", GU: "US" };
const VALUES = {
  country: [...new Set(sites.map(({ country }) => country))],
  region: Object.keys(MEMBERS),
  colo: ["FRA", "RUN", "CF"],
  security: ["high", "standard"],
  compliance: ["fips", "soc2", "fedramp"],
  tier: ["gold", "silver"],
};

/** The rules as docs/policies.md gives them, written without the compiler's labels. */
function admits(tree: Tree, colo: Site, negated = false): boolean {
  if ("not" in tree) return admits(tree.not, colo, !negated);
  if ("joint" in tree) {
    const results = tree.members.map((member) => admits(member, colo, negated));
    return (tree.joint === "and") === negated ? results.includes(true) : !results.includes(false);
  }
  if (colo.relay) return false;
  const { label, value } = tree;
  if (label === "country" || label === "region") {
    const countries = label === "country" ? [value] : MEMBERS[value].split(" ");
    const inside = countries.includes(colo.country);
    return negated ? !inside && !countries.includes(STATES[colo.country]) : inside;
  }
  const own = label === "colo" ? [colo.id] : (colo.labels[label] ?? (label === "compliance" ? [] : undefined));
  return own !== undefined && own.includes(value) !== negated;
}

function write(tree: Tree, reorder = false): string {
  if ("not" in tree) return `not ${write(tree.not, reorder)}`;
  if ("label" in tree) return `${tree.label}: ${tree.value}`;
  const members = reorder ? [...tree.members.toReversed(), tree.members[0]] : tree.members;
  return `(${members.map((member) => write(member, reorder)).join(` ${tree.joint} `)})`;
}

const anyTest = fc.constantFrom(
  ...Object.entries(VALUES).flatMap(([label, values]) => values.map((value) => ({ label, value }))),
);
function trees(depth: number): fc.Arbitrary<Tree> {
  if (depth === 0) return anyTest;
  const inner = fc.oneof(trees(depth - 1), fc.record({ not: trees(depth - 1) }));
  const members = fc.array(inner, { minLength: 2, maxLength: 3 });
  return fc.oneof(inner, fc.record({ joint: fc.constantFrom("and", "or"), members }));
}
const forRandomPolicies = (check: (tree: Tree) => void, numRuns = 500) =>
  fc.assert(fc.property(trees(3), check), { seed: 20, numRuns });

describe("for random policies", () => {
  test("compiled evaluation, and the explanation, agree with the rules", async () => {
    await forRandomPolicies((tree) => {
      const expected = sites.map((colo) => admits(tree, colo));
      expect(holds(write(tree))).toEqual(expected);
      expect(sites.map((colo) => vocabulary.explain(write(tree), colo).satisfied)).toEqual(expected);
    });
  });

  test("the canonical text is stable, and blind to order, case, spacing, repeats and the inventory", async () => {
    const larger = new Vocabulary([...sites, site("X", "JP", 140, { tier: ["iron"], compliance: ["pci"] })]);
    await forRandomPolicies((tree) => {
      const compiled = vocabulary.compile(write(tree));
      expect(larger.compile(compiled.canonical)).toEqual(compiled);
      expect(canonicalise(write(tree, true).toUpperCase().replaceAll(" ", "\u00A0\n"))).toBe(compiled.canonical);
    });
  });

  test("real ABE keys open exactly what the rules admit", async () => {
    const { publicKey, masterKey } = setup();
    const keys = attributes.map((each) => masterKey.keygen(each));
    const secret = Uint8Array.of(1, 2, 3);
    const opened = (text: string | null) => {
      const ciphertext = publicKey.encrypt(vocabulary.compile(text).abe, secret);
      return keys.map((key) => {
        try {
          return key.decrypt(ciphertext).join() === secret.join();
        } catch (error) {
          expect(error).toMatchObject({ name: "NotSatisfied" });
          return false;
        }
      });
    };
    expect(opened(null)).not.toContain(false);
    await forRandomPolicies((tree) => {
      expect(opened(write(tree))).toEqual(sites.map((colo) => admits(tree, colo)));
    }, 20);
  });

  test("allowing or barring a colo changes that colo and no other", async () => {
    await forRandomPolicies((tree) => {
      const others = (text: string | null) => holds(text).slice(1, -1);
      const [allowed, barred] = [
        vocabulary.allow(write(tree), "colo", "FRA"),
        vocabulary.bar(write(tree), "colo", "FRA"),
      ];
      expect([holds(allowed)[0], holds(barred)[0]]).toEqual([true, false]);
      expect([others(allowed), others(barred)]).toEqual([others(write(tree)), others(write(tree))]);
    });
  });
});

test("any text compiles or gives a PolicyError within it, and the editor's calls accept it", async () => {
  const pieces = [
    "(",
    ")",
    ":",
    " ",
    "not ",
    " and ",
    " or ",
    "country",
    "tier:",
    "FR",
    '"',
    "’",
    "!=",
    "\uD800",
    "🇫🇷",
  ];
  const texts = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "binary", maxLength: 2 })));
  const property = fc.property(texts, fc.nat(30), (parts, cursor) => {
    const text = parts.join("");
    expect(tokenise(text).at(-1)?.end ?? 0).toBeLessThanOrEqual(text.length);
    expect(vocabulary.complete(text, cursor).start).toBeLessThanOrEqual(cursor);
    try {
      vocabulary.compile(text);
    } catch (error) {
      expect(error).toBeInstanceOf(PolicyError);
      expect(error.end).toBeLessThanOrEqual(text.length);
    }
  });
  await fc.assert(property, { seed: 20, numRuns: 3000 });
});

test("the largest policy that compiles also encrypts", () => {
  const many = Array.from({ length: 128 }, (_, n) => site(`C${n}`, "DE", 9, { rack: [String(n).padStart(49, "0")] }));
  const racks = new Vocabulary(many);
  const { abe } = racks.compile(many.map(({ labels }) => `not rack: ${labels.rack}`).join(" and "));
  expect(abe.length).toBeGreaterThan(8100);
  const { publicKey, masterKey } = setup();
  const key = masterKey.keygen(racks.attributesOf(site("X", "DE", 9, { rack: ["other"] })));
  expect(key.decrypt(publicKey.encrypt(abe, Uint8Array.of(7)))).toEqual(Uint8Array.of(7));
});

test("only null means everywhere", () => {
  expect(vocabulary.compile(null).canonical).toBe("");
  for (const text of ["", " ", undefined]) expect(() => vocabulary.compile(text)).toThrow(/empty/);
});

test("an error has its place and a suggestion", () => {
  const error = { name: "PolicyError", start: 10, end: 14, suggestion: "gold" };
  expect(() => vocabulary.compile("not tier: glod")).toThrow(expect.objectContaining(error));
});

test("a site is normalised once and for all, and keeps its other fields", () => {
  const labels = {
    Metro: ["São Paulo".normalize("NFD")],
    compliance: ["FIPS, ISO 27001"],
    constructor: ["x"],
    tier: [],
  };
  const normal = normaliseSite({ ...site("lhr", "uk", 0, labels), city: "London" });
  const expected = { compliance: ["fips", "iso27001"], constructor: ["x"], metro: ["são-paulo"] };
  expect(normal).toEqual({ ...site("LHR", "GB", 0, expected), city: "London" });
  expect(normaliseSite(normal)).toEqual(normal);
  expect(satisfying("not constructor: x or not toString: x", [{}])).toEqual([false]);
});

describe("the editor", () => {
  test("colours by position, not by spelling", () => {
    const kinds = tokenise("not colo: NOT ?").map(({ kind }) => kind);
    expect(kinds).toEqual(["keyword", "label", "punctuation", "value", "invalid"]);
  });

  test.each([
    ["|", 0, "tier"],
    ["not (reg|ion: EU", 5, "region"],
    ["Tier: |", 6, "silver"],
    ["region:no|", 7, "NORDICS"],
    ["(region: EU) a|", 13, "and"],
  ])("completes %s", (marked, start, text) => {
    const completions = vocabulary.complete(marked.replace("|", ""), marked.indexOf("|"));
    expect(completions).toMatchObject({ start, options: expect.arrayContaining([expect.objectContaining({ text })]) });
  });

  test("reads a policy in words, and gives the fact that decides each test", () => {
    const text = "not country: FR and not tier: gold";
    expect(vocabulary.read(text).phrase).toBe(
      "outside France (and its territories) and marked with a tier other than gold",
    );
    expect(vocabulary.explain(text, sites[2]).members.map(({ reason }) => reason)).toEqual([
      "RUN is in Réunion, a territory of France",
      expect.stringContaining("RUN has no tier label"),
    ]);
    expect(vocabulary.explain("country: DE", sites[9]).reason).toMatch(/relay/);
  });

  test.each([
    [null, "bar", "not country: FR", "allow"],
    ["region: EU", "bar", "region: EU and not country: FR", "allow"],
    ["country: DE", "allow", "country: DE or country: FR", "bar"],
  ])("edits %s to %s France, and back", (before, edit, after, undo) => {
    expect(vocabulary[edit](before, "country", "FR")).toBe(after);
    expect(vocabulary[undo](after, "country", "FR")).toBe(before);
  });
});
