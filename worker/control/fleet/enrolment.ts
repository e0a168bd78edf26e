import { sha256Hex } from "../../../core/encoding.ts";
import { newEnrolmentToken } from "../../../core/enrolment.ts";
import { isLoopback } from "../../../core/loopback.ts";
import { normaliseSite } from "../../../core/policy.ts";
import type { Output, ParsedInput } from "../../../schemas/api.ts";
import type { Enrolment } from "../../../schemas/feed.ts";
import { ColoSpec, MAX_COLOS } from "../../../schemas/fleet.ts";
import { recordName } from "../../../schemas/records.ts";
import { type ControlPlane, isoTime } from "../control.ts";
import { Refusal } from "../refusal.ts";
import { publishColoKey } from "../rotation/colo-keys.ts";
import { ensureActiveGeneration, liveGenerations } from "../rotation/generations.ts";
import type { Actor, Change } from "../store/change.ts";
import { changeFleet } from "./effects.ts";
import { regrant, saveColo, startGrant } from "./grants.ts";
import type { EnrolledColo, InventoryColo } from "./inventory.ts";

const INVITATION_MS = 60 * 60_000;

export function checkedSpec(spec: ColoSpec): ColoSpec {
  if (spec.url === undefined) return normaliseSite(spec);
  const url = new URL(spec.url);
  if (url.username || url.password || url.search || url.hash) {
    throw new Refusal("bad_request", `the URL of colo ${spec.id} must have no password, query or fragment`);
  }
  if (url.protocol === "http:" && !isLoopback(url.hostname)) {
    throw new Refusal("bad_request", `the URL of colo ${spec.id} must use https, unless it is on loopback`);
  }
  const href = url.href.replace(/\/+$/, "");
  if (!ColoSpec.shape.url.safeParse(href).success)
    throw new Refusal("bad_request", `the URL of colo ${spec.id} is too long`);
  return normaliseSite({ ...spec, url: href });
}

export async function addColos(
  control: ControlPlane,
  actor: Actor,
  input: ParsedInput<"addColos">,
): Promise<Output<"addColos">> {
  const specs = input.colos.map(checkedSpec);
  const colos = specs.map(({ id }) => id);
  const repeated = colos.find((id, index) => colos.indexOf(id) !== index);
  if (repeated) throw new Refusal("bad_request", `colo ${repeated} is listed twice`);

  let invitations: Output<"addColos">["invitations"] = [];
  const effect = await changeFleet(control, { actor, action: "colo.add", colos, dryRun: input.dry_run }, (change) => {
    const { inventory } = control;
    const enrolled = colos.find((id) => inventory.find(id) && inventory.require(id).state !== "invited");
    if (enrolled)
      throw new Refusal("conflict", `colo ${enrolled} has already enrolled; use \`geokey colo set\` to change it`);
    // A restore knows a colo that came and went after the backup only by the record of its deletion.
    const gone = colos.find((id) => control.db.exists("records WHERE name = ?", recordName.colo(id)));
    if (gone) throw new Refusal("conflict", `colo ${gone} was revoked or removed; an id is never used again`);
    invitations = specs.map((spec) => invite(control, change, spec));
    if (control.inventory.current.length > MAX_COLOS)
      throw new Refusal("too_large", `a fleet has at most ${MAX_COLOS} colos`);
    regrant(control, change);
  });
  return { ...effect, invitations: input.dry_run ? [] : invitations };
}

function invite(control: ControlPlane, change: Change, spec: ColoSpec): Output<"addColos">["invitations"][number] {
  const { id } = spec;
  const token = newEnrolmentToken({ colo: id, signingKey: control.signer.publicKey });
  const expiresAt = change.time + INVITATION_MS;
  const unenrolled = { state: "invited", identity: null, credential_hash: null, attributes: null } as const;
  saveColo(control, change, {
    id,
    spec,
    ...unenrolled,
    invitation_hash: sha256Hex(token),
    invitation_expires_at: expiresAt,
  });
  change.note("colos", spec);
  return { id, token, expires_at: isoTime(expiresAt) };
}

export function enrol(control: ControlPlane, invited: InventoryColo, input: Enrolment): Promise<Output<"enrol">> {
  return control.exclusively(async () => {
    const colo = control.inventory.require(invited.id);
    const { id } = colo;
    if (colo.invitation_hash !== invited.invitation_hash)
      throw new Refusal("unauthenticated", "a newer enrolment token replaced this one");
    if (input.relay && !colo.spec.relay) {
      throw new Refusal(
        "forbidden",
        `a Worker on Cloudflare's network has its secrets in every country; add ${id} as a relay`,
      );
    }
    if (colo.identity === input.identity && colo.credential_hash === input.credential_hash) return { id };
    checkFirstUse(control, colo, input);

    const { identity, credential_hash } = input;
    const attributes = control.inventory.attributesFor(colo.spec);
    const enrolled: EnrolledColo = { ...colo, state: "serving", identity, credential_hash, attributes };
    if (!(await control.authority.canSealTo(identity)))
      throw new Refusal("bad_request", "identity is not two X25519 public keys");
    await ensureActiveGeneration(control);
    const issued = await Promise.all(
      liveGenerations(control).map(async (keys) => ({
        colo: id,
        generation: keys.generation,
        sealed: await control.authority.issueColoKey(keys, { id, identity, attributes }),
      })),
    );
    control.commit({ actor: `colo:${id}`, owner: null }, "colo.enrol", (change) => {
      for (const coloKey of issued) publishColoKey(control, change, coloKey);
      startGrant(control, change, enrolled);
      saveColo(control, change, enrolled);
      Object.assign(change.details, { id, identity, attributes });
    });
    return { id };
  });
}

function checkFirstUse(control: ControlPlane, colo: InventoryColo, { identity, credential_hash }: Enrolment): void {
  if (colo.identity !== null) throw new Refusal("forbidden", "another identity has already used this enrolment token");
  if ((colo.invitation_expires_at ?? 0) <= control.now()) {
    throw new Refusal("unauthenticated", "the enrolment token has expired; `geokey colo add` prints a new one");
  }
  if (!colo.spec.url) throw new Refusal("conflict", `colo ${colo.id} has no URL; give it one with \`geokey colo set\``);
  const twin = control.inventory.all.find(
    (other) => other.identity === identity || other.credential_hash === credential_hash,
  );
  if (twin) throw new Refusal("conflict", `this identity is that of colo ${twin.id}; start from an empty state folder`);
}
