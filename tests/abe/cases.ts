// Seeded random policies and attributes, with verdicts worked out apart from either implementation.
import * as fc from "fast-check";
import type { Attributes } from "./circl.ts";

export interface Case {
  policy: string;
  attributes: Attributes;
  message: string;
  satisfied: boolean;
}

type Tree = { label: string; value: string } | { not: Tree } | { join: "and" | "or"; sides: [Tree, Tree] };

// So few that labels repeat within a policy, and that leaves often hold.
const label = fc.constantFrom("country", "region", "tier_2");
const value = fc.constantFrom("a", "B", "c3");

function trees(depth: number): fc.Arbitrary<Tree> {
  const leaf = fc.record({ label, value });
  if (depth === 0) return leaf;
  const below = trees(depth - 1);
  const gate = fc.record({ join: fc.constantFrom("and", "or"), sides: fc.tuple(below, below) });
  return fc.oneof(leaf, fc.record({ not: below }), { arbitrary: gate, weight: 4 });
}

function text(tree: Tree): string {
  if ("label" in tree) return `${tree.label}: ${tree.value}`;
  return "not" in tree ? `not (${text(tree.not)})` : tree.sides.map((side) => `(${text(side)})`).join(` ${tree.join} `);
}

function holds(tree: Tree, attributes: Attributes, positive = true): boolean {
  if ("label" in tree) return tree.label in attributes && (attributes[tree.label] === tree.value) === positive;
  if ("not" in tree) return holds(tree.not, attributes, !positive);
  const sides = tree.sides.map((side) => holds(side, attributes, positive));
  return (tree.join === "and") === positive ? sides.every(Boolean) : sides.some(Boolean);
}

export async function randomCases(seed: number, counts: { satisfied: number; unsatisfied: number }): Promise<Case[]> {
  const cases = fc
    .tuple(trees(3), fc.array(fc.tuple(label, value), { maxLength: 6 }), fc.string({ maxLength: 200, size: "max" }))
    .map(([tree, pairs, message]) => {
      const attributes = Object.fromEntries(pairs);
      return { policy: text(tree), attributes, message, satisfied: holds(tree, attributes) };
    });
  const draw = (satisfied: boolean, numRuns: number): Promise<Case[]> =>
    fc.sample(
      cases.filter((drawn) => drawn.satisfied === satisfied),
      { seed, numRuns, unbiased: true },
    );
  return [...(await draw(true, counts.satisfied)), ...(await draw(false, counts.unsatisfied))];
}
