// Damaged copies of valid inputs, since random ones seldom get past a parser's first check.
import * as fc from "fast-check";

const AWKWARD_TEXT = ["", "__proto__", "constructor", "toString", "\0", "\ud800", "a/../b", "=", "A".repeat(300)];
const AWKWARD_NUMBERS = [0, -1, 0.5, 1024, 2 ** 31, 2 ** 32, 2 ** 53, 1e308];
/** ASN.1's tags and lengths, and the ends of a byte's range. */
const AWKWARD_BYTES = [0, 1, 2, 3, 4, 5, 6, 0x30, 0x31, 0x7f, 0x80, 0x81, 0x82, 0x84, 0xa0, 0xff];

const byte = fc.oneof(fc.nat(255), fc.constantFrom(...AWKWARD_BYTES));
// fast-check favours small numbers, which would put most edits at the start.
const place = fc.noBias(fc.nat());

export function editedBytes(original: Uint8Array): fc.Arbitrary<Uint8Array> {
  const overwrite = byte.map((value) => ({ removed: 1, added: [value] }));
  const splice = fc.record({ removed: fc.constantFrom(0, 1, 2, 64, Infinity), added: fc.array(byte) });
  const edit = fc.tuple(place, fc.oneof({ arbitrary: overwrite, weight: 4 }, splice));
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    let bytes: Uint8Array = original;
    for (const [at, { removed, added }] of edits) {
      const start = at % (bytes.length + 1);
      bytes = Buffer.concat([bytes.subarray(0, start), Uint8Array.from(added), bytes.subarray(start + removed)]);
    }
    return bytes;
  });
}

/** JSON with values replaced, removed or added at any depth, or with its text damaged. */
export function editedJson(original: object): fc.Arbitrary<string> {
  const text = JSON.stringify(original);
  const value = fc.oneof(
    fc.constantFrom<unknown>(undefined, null, ...AWKWARD_TEXT, ...AWKWARD_NUMBERS),
    fc.constantFrom(...membersOf(original).map(([parent, name]) => parent[name])),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const newName = fc.option(fc.constantFrom(...AWKWARD_TEXT), { freq: 2 });
  const restructured = fc.array(fc.tuple(place, newName, value), { minLength: 1, maxLength: 3 }).map((edits) => {
    const copy = JSON.parse(text);
    for (const [at, added, replacement] of edits) {
      const members = membersOf(copy);
      const [parent, name] = members[at % members.length] as Member;
      const property = { value: structuredClone(replacement), enumerable: true, configurable: true };
      Object.defineProperty(parent, added ?? name, property);
    }
    return JSON.stringify(copy);
  });
  const damaged = editedBytes(Buffer.from(text)).map((bytes) => Buffer.from(bytes).toString());
  return fc.oneof({ arbitrary: restructured, weight: 3 }, damaged);
}

type Member = [parent: Record<string, unknown>, name: string];

function membersOf(value: unknown): Member[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, child]): Member[] => [[value as Member[0], name], ...membersOf(child)]);
}
