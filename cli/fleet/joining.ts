import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Output } from "../../schemas/api.ts";
import type { ColoSpec } from "../../schemas/fleet.ts";
import { count, note, printJson, printResult, table } from "../output.ts";
import { connect, nameTarget } from "../target.ts";
import { checkNewFile, deliverToken } from "../token-file.ts";
import { type ChangeOptions, previewAndSend } from "./changes.ts";

type AddOptions = ChangeOptions & Omit<ColoSpec, "id" | "labels"> & { label?: ColoSpec["labels"]; out?: string };

export async function addColo(id: string, options: AddOptions): Promise<void> {
  const { city, country, lat, lon, url, relay = false, label: labels = {}, out } = options;
  if (out) checkNewFile(out);
  const added = await invite([{ id, city, country, lat, lon, url, relay, labels }], options);
  const invitation = added?.invitations[0];
  if (!invitation) return;
  note(
    `On the colo's machine, before ${invitation.expires_at}, give this token to \`geokey colo serve --token-file\`.`,
  );
  printJson(deliverToken(invitation, out));
}

export async function importColos(path: string, options: ChangeOptions & { out?: string }): Promise<void> {
  const listed = await (await import("./fleet-file.ts")).loadFleetFile(path);
  const { colos } = await (await connect(options)).client.getFleet();
  const enrolled = new Set(colos.filter(({ state }) => state !== "invited").map(({ id }) => id));
  const specs = listed.filter(({ id }) => !enrolled.has(id));
  if (specs.length < listed.length) {
    note(
      `Skipping ${count(listed.length - specs.length, "colo")} already enrolled; change those with \`geokey colo set\`.`,
    );
  }
  if (specs.length === 0) return printResult(options, [], "There is nothing to add.");

  const { out } = options;
  if (out) checkNewFile(out);
  const added = await invite(specs, options);
  if (!added) return;
  if (out) mkdirSync(out, { mode: 0o700 });
  const delivered = added.invitations.map((each) => deliverToken(each, out && join(out, `${each.id}.token`)));
  const rows = added.invitations.map(({ id, token }) => [id, token]);
  printResult(options, delivered, out ? `Wrote ${count(rows.length, "enrolment token")} to ${out}.` : table(rows));
}

async function invite(colos: ColoSpec[], options: ChangeOptions): Promise<Output<"addColos"> | undefined> {
  const { client } = nameTarget(await connect(options));
  return previewAndSend(client, options, {
    verb: "Add",
    irreversible: () => false,
    send: (request) => client.addColos({ colos, ...request }),
  });
}
