import { writeFileSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { defaultScheme } from "../../core/signing/schemes.ts";
import { MAX_SIGN_BODY_BYTES, SchemeName } from "../../schemas/edge.ts";
import { Id } from "../../schemas/names.ts";
import { findCertificate } from "../certificates/find.ts";
import { UsageError } from "../errors.ts";
import { readInput } from "../input.ts";
import { createFetch } from "../network.ts";
import { note, printResult } from "../output.ts";
import { isSigning, requestSignature, type Signer, temporarySignToken } from "../signing/colo-client.ts";
import { type ApiOptions, addZoneCommand, connectToZone, nameTarget } from "../target.ts";
import { checkedToken, readTokenFile } from "../token-file.ts";

/** What is left of a request's limit after base64 and the other fields. */
const MAX_MESSAGE_BYTES = (MAX_SIGN_BODY_BYTES - 1024) * 0.75;

interface SignOptions extends ApiOptions {
  colo: string;
  cert?: string;
  keyId?: string;
  scheme?: SchemeName;
  message?: string;
  digest?: Buffer;
  signTokenFile?: string;
  out?: string;
}

interface Plan extends Signer {
  key_id: string;
  scheme: SchemeName;
}

export function registerSign(program: Command): void {
  addZoneCommand(
    program,
    "sign [file]",
    "ask a colo to sign a file, or standard input",
    "geokey sign message.txt --cert example.com --colo NRT --out message.sig",
  )
    .requiredOption("--colo <id|url>", "where the request enters; a URL needs a sign token, and no control")
    .option("--cert <certificate>", "sign with this certificate's key, by id or hostname")
    .addOption(new Option("--key-id <id>", "sign with this key").conflicts("cert"))
    .addOption(
      new Option("--scheme <name>", "the TLS scheme; by default, the key's usual one").choices(SchemeName.options),
    )
    .option("--message <text>", "sign this text")
    .addOption(new Option("--digest <hex>", "sign a digest that you computed").argParser(hexBytes).conflicts("message"))
    .option("--sign-token-file <file>", "a sign token, else GEOKEY_SIGN_TOKEN, else an admin makes a two-minute one")
    .option("--out <file>", "write the raw signature to a file")
    .action(sign);
}

async function sign(file: string | undefined, options: SignOptions): Promise<void> {
  const { message, digest, out } = options;
  if (!options.cert && !options.keyId) throw new UsageError("say which key to sign with: --cert or --key-id");
  if (file && (digest || message !== undefined))
    throw new UsageError("give only one of a file, --message and --digest");
  const bytes =
    digest ?? (message === undefined ? await readInput(file ?? "-", MAX_MESSAGE_BYTES) : Buffer.from(message));
  const token = await givenSignToken(options);
  const plan = await (options.colo.includes("://") ? planDirectly(options, token) : planThroughControl(options, token));
  const { key_id, scheme } = plan;
  const result = await requestSignature(plan, {
    key_id,
    scheme,
    [digest ? "digest" : "message"]: bytes.toString("base64"),
  });
  if (out) writeFileSync(out, Buffer.from(result.signature, "base64"));
  note(`Signed by ${result.signed_by} with ${scheme}`);
  printResult(options, { ...result, key_id, scheme }, out ? [] : result.signature);
}

async function givenSignToken({ signTokenFile }: SignOptions): Promise<string | undefined> {
  const { GEOKEY_SIGN_TOKEN } = process.env;
  if (signTokenFile) return readTokenFile(signTokenFile);
  return GEOKEY_SIGN_TOKEN ? checkedToken(GEOKEY_SIGN_TOKEN, "GEOKEY_SIGN_TOKEN") : undefined;
}

async function planDirectly({ colo: url, zone, keyId, scheme, caFile }: SignOptions, token?: string): Promise<Plan> {
  if (!token || !keyId || !scheme || !zone || !Id.safeParse(zone).success) {
    throw new UsageError(
      "with a colo's URL, control is not asked: give a sign token, --key-id, --scheme and the zone's id",
    );
  }
  return { url, zone, token, key_id: keyId, scheme, fetch: await createFetch(caFile) };
}

async function planThroughControl(options: SignOptions, givenToken?: string): Promise<Plan> {
  const target = await connectToZone(options);
  const { client, zone, fetch } = target;
  const colos = (await client.getFleet()).colos.filter(isSigning);
  const colo = colos.find(({ id }) => id === options.colo.toUpperCase());
  if (!colo) throw new Error(`no colo ${options.colo} is serving; \`geokey colo list\` shows them`);
  const { key_id, key_type } = await (options.keyId
    ? client.getKey({ zone, key_id: options.keyId })
    : findCertificate(target, options.cert ?? ""));
  const token = givenToken ?? (await temporarySignToken(nameTarget(target), [colo.id]));
  return { url: colo.url, zone, token, fetch, key_id, scheme: options.scheme ?? defaultScheme(key_type) };
}

function hexBytes(text: string): Buffer {
  if (!/^([\da-f]{2})+$/i.test(text)) throw new InvalidArgumentError("A digest is an even number of hex digits.");
  return Buffer.from(text, "hex");
}
