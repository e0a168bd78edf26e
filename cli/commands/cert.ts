import { type Command, Option } from "commander";
import type { PolicyEffect } from "../../schemas/certificates.ts";
import { KeyType } from "../../schemas/names.ts";
import { everyItem } from "../../sdk/client.ts";
import { duration } from "../arguments.ts";
import { certificateTable, describeCertificate } from "../certificates/describe.ts";
import { findCertificate } from "../certificates/find.ts";
import { chosenPolicy, type PolicyOptions, underPolicy, withPolicyOptions } from "../certificates/policy-choice.ts";
import { addGroup } from "../command.ts";
import { count, listing, note, policyName, printResult, unacknowledged } from "../output.ts";
import { type ConsentOptions, dryRunOption, requireConsent, yesOption } from "../prompts.ts";
import { type ApiOptions, addZoneCommand, connectToZone, controlCaveat, nameTarget } from "../target.ts";

const uploads = (): Promise<typeof import("../certificates/uploads.ts")> => import("../certificates/uploads.ts");
const passwordOption = (): Option =>
  new Option("--password-file <file>", "read an encrypted key's password from a file");

export function registerCert(program: Command): void {
  const uploadExample = 'geokey cert upload fullchain.pem privkey.pem --policy "region: EU and not country: FR"';
  const cert = addGroup(program, "cert", "upload, renew and manage certificates", uploadExample);

  withPolicyOptions(
    addZoneCommand(cert, "upload <file...>", "seal a key here, and upload it with its chain", uploadExample),
  )
    .addOption(passwordOption())
    .action(async (paths, options) => (await uploads()).upload(paths, options));

  addZoneCommand(
    cert,
    "renew [file...]",
    "replace a certificate's chain and key, keeping its id and policy",
    "geokey cert renew fullchain.pem privkey.pem",
    'certbot renew --deploy-hook "geokey cert renew"',
  )
    .option("--id <certificate>", "the one to renew; by default, the one with the same hostnames and key type")
    .option("--timeout <duration>", "how long to wait for it to become active (default: 60s)", duration)
    .addOption(passwordOption())
    .action(async (paths, options) => (await uploads()).renew(paths, options));

  withPolicyOptions(
    addZoneCommand(
      cert,
      "request <host...>",
      "make a key that never touches a disk, and print a certificate request",
      'geokey cert request example.com www.example.com --policy "country: DE" > example.csr',
    ),
  )
    .addOption(new Option("--key-type <type>", "the kind of key").choices(KeyType.options).default("p256"))
    .action(async (hosts, options) => (await uploads()).request(hosts, options));

  addZoneCommand(cert, "list", "list certificates, newest first", "geokey cert list --search example.com")
    .option("--search <text>", "only those with this in a hostname")
    .action(list);

  addZoneCommand(cert, "show <certificate>", "show a certificate, by id or hostname", "geokey cert show example.com")
    .option("--chain", "print only the chain, as PEM")
    .action(show);

  withPolicyOptions(
    addZoneCommand(
      cert,
      "set-policy <certificate>",
      "change where a certificate's key may be opened",
      'geokey cert set-policy example.com --policy "region: EEA"',
    ),
  )
    .addOption(dryRunOption())
    .addOption(yesOption())
    .action(setPolicy);

  addZoneCommand(
    cert,
    "delete <certificate>",
    "delete a certificate, and its key if no other uses it",
    "geokey cert delete example.com",
  )
    .addOption(yesOption())
    .action(remove);
}

async function list(options: ApiOptions & { search?: string }): Promise<void> {
  const { client, zone } = await connectToZone(options);
  const certificates = await everyItem((page) => client.listCertificates({ zone, search: options.search, ...page }));
  printResult(options, certificates, certificateTable(certificates));
}

async function show(name: string, options: ApiOptions & { chain?: boolean }): Promise<void> {
  const target = await connectToZone(options);
  const { id } = await findCertificate(target, name);
  const certificate = await target.client.getCertificate({ zone: target.zone, id });
  printResult(options, certificate, options.chain ? certificate.chain.trimEnd() : describeCertificate(certificate));
}

async function setPolicy(name: string, options: ApiOptions & PolicyOptions & ConsentOptions): Promise<void> {
  const policy = chosenPolicy(options);
  const target = nameTarget(await connectToZone(options));
  const certificate = await findCertificate(target, name);
  const change = { zone: target.zone, key_id: certificate.key_id, policy };
  const preview = await underPolicy(policy, target.client.setPolicy({ ...change, dry_run: true }));
  const lines = [
    `From: ${policyName(certificate.policy)}`,
    ...describePolicyEffect(preview),
    await controlCaveat(target.client),
  ];
  if (options.dryRun) return printResult(options, preview, lines);
  note(lines);
  await requireConsent(options, `Change the policy of ${certificate.hosts[0]}?`);
  const effect = await target.client.setPolicy(change);
  printResult(options, effect, [`The policy is now: ${policyName(effect.policy)}`, ...unacknowledged(effect)]);
}

function describePolicyEffect({ policy, gained, could_have_opened, certificates }: PolicyEffect): string[] {
  return [
    `To:   ${policyName(policy)}`,
    ...listing("Colos that gain the key", gained),
    ...listing("Colos outside the policy that could already have opened it", could_have_opened),
    ...(could_have_opened.length > 0 ? ["Only a new key takes it away from them for certain."] : []),
    ...(certificates.length > 1
      ? listing(`${count(certificates.length, "certificate")} share the key`, certificates)
      : []),
  ];
}

async function remove(name: string, options: ApiOptions & ConsentOptions): Promise<void> {
  const target = nameTarget(await connectToZone(options));
  const certificate = await findCertificate(target, name);
  note(describeCertificate(certificate));
  await requireConsent(options, "Delete this certificate? Its key goes too, unless another certificate uses it.");
  const { id } = certificate;
  const result = await target.client.deleteCertificate({ zone: target.zone, id });
  printResult(options, { id, ...result }, [`Deleted certificate ${id}.`, ...unacknowledged(result)]);
}
