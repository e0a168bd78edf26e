// The shipped WASM against native CIRCL, in turn on the same inputs. `--samples N`.
import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { AttributeKey, setup } from "../../sdk/abe.ts";
import { base64, Circl, type Timed } from "../../tests/abe/circl.ts";
import { machine, median, printTable, ratio, summary } from "../report.ts";
import { CASES, type Case, COLO, withLabels } from "./cases.ts";

const { values } = parseArgs({ options: { samples: { type: "string", default: "5" } }, strict: false });
const SAMPLES = Number(values.samples);
/** Enough for V8 to optimise the code, and for a master key to take an attribute as recurring. */
const WARM_UPS = 3;
const MESSAGE = randomBytes(32);

const circl = new Circl();
const { publicKey, masterKey } = setup();
const [publicBytes, masterBytes] = [publicKey.toBytes(), masterKey.toBytes()];

/** One run of each side, whose results have been checked. */
type Round = (inputs: Case) => Promise<[ours: Timed, theirs: Timed]>;

function timed(operation: () => Uint8Array): Timed {
  const start = performance.now();
  return { data: operation(), milliseconds: performance.now() - start };
}

function check(message: Uint8Array): void {
  deepStrictEqual(Buffer.from(message), MESSAGE);
}

function checkOpens(keyBytes: Uint8Array, ciphertext: Uint8Array): void {
  const key = AttributeKey.fromBytes(keyBytes);
  check(key.decrypt(ciphertext));
  key.free();
}

function issue({ attributes }: Case): Uint8Array {
  const key = masterKey.keygen(attributes);
  const bytes = key.toBytes();
  key.free();
  return bytes;
}

const loadedKeys = new Map<string, AttributeKey>();

const decrypt: Round = async (inputs) => {
  const key = loadedKeys.get(inputs.name) ?? masterKey.keygen(inputs.attributes);
  loadedKeys.set(inputs.name, key);
  const ciphertext = publicKey.encrypt(inputs.policy, MESSAGE);
  const results: [Timed, Timed] = [
    timed(() => key.decrypt(ciphertext)),
    await circl.decrypt(key.toBytes(), ciphertext),
  ];
  for (const { data } of results) check(data);
  return results;
};

const encrypt: Round = async (inputs) => {
  const ours = timed(() => publicKey.encrypt(inputs.policy, MESSAGE));
  const theirs = await circl.encrypt(publicBytes, inputs.policy, MESSAGE);
  const key = issue(inputs);
  for (const { data } of [ours, theirs]) checkOpens(key, data);
  return [ours, theirs];
};

const keygen: Round = async (inputs) => {
  const ours = timed(() => issue(inputs));
  const theirs = await circl.keygen(masterBytes, inputs.attributes);
  const ciphertext = publicKey.encrypt(inputs.policy, MESSAGE);
  for (const { data } of [ours, theirs]) checkOpens(data, ciphertext);
  return [ours, theirs];
};

let suffixes = 0;
const seen = (): string => "";
const unseen = (): string => `_${suffixes++}`;

async function compare(title: string, round: Round, suffix: () => string, samples = SAMPLES): Promise<void> {
  const rows = [];
  for (const template of [...CASES, COLO]) {
    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let i = suffix === seen ? -WARM_UPS : 0; i < samples; i++) {
      const [our, their] = await round(withLabels(template, suffix()));
      if (i < 0) continue;
      ours.push(our.milliseconds);
      theirs.push(their.milliseconds);
    }
    const speed = ratio(median(theirs) / median(ours), { atLeast: 2 });
    rows.push([template.name, summary(ours, "ms"), summary(theirs, "ms"), speed]);
  }
  printTable(title, ["Case", "geokey (WASM)", "CIRCL (native)", "Speed"], rows);
}

function firstDecrypt(): void {
  const inputs = withLabels(COLO, seen());
  const input = [issue(inputs), publicKey.encrypt(inputs.policy, MESSAGE)].map(base64).join(" ");
  const script = fileURLToPath(new URL("first-decrypt.ts", import.meta.url));
  const samples = Array.from({ length: SAMPLES }, () => {
    const { data, milliseconds } = JSON.parse(execFileSync(process.execPath, [script], { input, encoding: "utf8" }));
    check(data);
    return milliseconds;
  });
  printTable("Loading a key and decrypting, in a new process", ["Case", "Time"], [[COLO.name, summary(samples, "ms")]]);
}

try {
  console.log(`ABE against CIRCL 1.6.5 on ${machine()}`);
  await compare("Decrypt, key loaded, a new ciphertext each time", decrypt, seen, 2 * SAMPLES + 1);
  await compare("Encrypt, labels seen before", encrypt, seen);
  await compare("Encrypt, new labels", encrypt, unseen);
  await compare("Key generation, attributes seen before", keygen, seen);
  await compare("Key generation, new labels", keygen, unseen);
  firstDecrypt();
} finally {
  circl.stop();
}
