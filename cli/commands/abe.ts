import { rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { AttributeKey, MasterKey, PublicKey, policyOf, setup } from "../../sdk/abe.ts";
import { once } from "../arguments.ts";
import { addCommand, addGroup, type CommonOptions } from "../command.ts";
import { UsageError } from "../errors.ts";
import { readInput } from "../input.ts";
import { count, printJson, printResult } from "../output.ts";
import { pointAt } from "../policy-error.ts";
import { checkNewFile } from "../token-file.ts";

type Options<Name extends string> = CommonOptions & Record<Name, string>;
type Attributes = Map<string, string>;

const MIB = 1024 * 1024;
const MAX_MESSAGE_BYTES = 256 * MIB;
/** A key, or a ciphertext's header, is always shorter. */
const MAX_KEY_BYTES = MIB;

const SETUP = "geokey abe setup --public public.key --master master.key";
const KEYGEN = "geokey abe keygen --master master.key --out berlin.key country=DE region=EU";
const ENCRYPT = "geokey abe encrypt --public public.key --policy 'region: EU and not country: FR' < notes > notes.abe";
const DECRYPT = "geokey abe decrypt --key berlin.key < notes.abe";

export function registerAbe(program: Command): void {
  const abe = addGroup(program, "abe", "encrypt any data under a policy, offline", SETUP, KEYGEN, ENCRYPT, DECRYPT);

  addCommand(abe, "setup", "make a public key and its master key", SETUP)
    .requiredOption("--public <file>", "new file for the key that encrypts")
    .requiredOption("--master <file>", "new file for the key that issues keys, and so can open everything")
    .action(writeSystem);

  addCommand(abe, "keygen", "issue a key for some attributes", KEYGEN)
    .argument("<LABEL=VALUE...>", "used as given: letter case matters", addAttribute)
    .requiredOption("--master <file>", "the master key")
    .requiredOption("--out <file>", "new file for the key")
    .action(issueKey);

  addCommand(abe, "encrypt", "encrypt standard input to standard output", ENCRYPT)
    .requiredOption("--public <file>", "the public key")
    .requiredOption("--policy <text>", "labels and values are used as given", once("--policy", "join them with and"))
    .action(encrypt);

  addCommand(abe, "decrypt", "decrypt standard input to standard output", DECRYPT)
    .requiredOption("--key <file>", "a key whose attributes satisfy the policy")
    .action(async (options: Options<"key">) => {
      const key = await loadKey(options.key, AttributeKey);
      printBytes(options, "message", key.decrypt(await readCiphertext()));
    });

  addCommand(
    abe,
    "policy",
    "show the policy of the ciphertext on standard input",
    "geokey abe policy < notes.abe",
  ).action(async (options: CommonOptions) => {
    const policy = policyOf(await readCiphertext());
    printResult(options, { policy }, policy);
  });
}

function writeSystem(options: Options<"public" | "master">): void {
  if (resolve(options.public) === resolve(options.master)) throw new UsageError("--public and --master name one file");
  checkNewFile(options.public);
  checkNewFile(options.master);
  const { publicKey, masterKey } = setup();
  writeSecret(options.master, masterKey.toBytes());
  try {
    writeFileSync(options.public, publicKey.toBytes(), { flag: "wx" });
  } catch (error) {
    rmSync(options.master);
    throw error;
  }
  const lines = [`Public key: ${options.public}`, `Master key: ${options.master} (keep it secret)`];
  printResult(options, { public: options.public, master: options.master }, lines);
}

async function issueKey(given: Attributes, options: Options<"master" | "out">): Promise<void> {
  checkNewFile(options.out);
  const attributes = Object.fromEntries(given);
  writeSecret(options.out, (await loadKey(options.master, MasterKey)).keygen(attributes).toBytes());
  printResult(options, { key: options.out, attributes }, `Key for ${count(given.size, "attribute")}: ${options.out}`);
}

async function encrypt(options: Options<"public" | "policy">): Promise<void> {
  if (process.stdout.isTTY && !options.json) throw new UsageError("a ciphertext is binary; redirect it with > FILE");
  const publicKey = await loadKey(options.public, PublicKey);
  const message = await readInput("-", MAX_MESSAGE_BYTES);
  try {
    printBytes(options, "ciphertext", publicKey.encrypt(options.policy, message));
  } catch (error) {
    throw pointAt(options.policy, error);
  }
}

/** A stray space or comma would make a value that no policy can name, and so one that satisfies every `not`. */
function addAttribute(text: string, earlier: Attributes = new Map()): Attributes {
  const [, label, value] = /^([\p{Alphabetic}\p{N}_.-]+)=([\p{Alphabetic}\p{N}_.-]+)$/u.exec(text) ?? [];
  if (!label || !value) throw new InvalidArgumentError("Give LABEL=VALUE, of letters, digits and - _ . alone.");
  if (earlier.has(label)) throw new InvalidArgumentError(`A key has one value for ${label}.`);
  return earlier.set(label, value);
}

async function loadKey<Key>(path: string, kind: { fromBytes(bytes: Uint8Array): Key }): Promise<Key> {
  const bytes = await readInput(path, MAX_KEY_BYTES);
  try {
    return kind.fromBytes(bytes);
  } catch (error) {
    throw new UsageError(`${path}: ${(error as Error).message}`);
  }
}

function readCiphertext(): Promise<Buffer> {
  return readInput("-", MAX_MESSAGE_BYTES + MAX_KEY_BYTES);
}

function writeSecret(path: string, bytes: Uint8Array): void {
  writeFileSync(path, bytes, { mode: 0o600, flag: "wx" });
}

function printBytes(options: CommonOptions, name: string, bytes: Uint8Array): void {
  if (options.json) printJson({ [name]: Buffer.from(bytes).toString("base64") });
  else process.stdout.write(bytes);
}
