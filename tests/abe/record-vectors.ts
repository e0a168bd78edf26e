// Writes vectors/circl.json, for machines without Go: `node tests/abe/record-vectors.ts`. Its keys protect nothing.
import { writeFileSync } from "node:fs";
import { randomCases } from "./cases.ts";
import { base64, Circl } from "./circl.ts";

const circl = new Circl();
const { publicKey, masterKey } = await circl.setup();
const cases = [];
for (const drawn of await randomCases(7, { satisfied: 4, unsatisfied: 1 })) {
  const key = await circl.keygen(masterKey, drawn.attributes);
  const ciphertext = await circl.encrypt(publicKey, drawn.policy, Buffer.from(drawn.message));
  cases.push({ ...drawn, key: base64(key.data), ciphertext: base64(ciphertext.data) });
}
circl.stop();
const vectors = { publicKey: base64(publicKey), masterKey: base64(masterKey), cases };
writeFileSync(new URL("vectors/circl.json", import.meta.url), `${JSON.stringify(vectors, null, 2)}\n`);
