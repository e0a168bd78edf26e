// Control's own API. The server's routes, the client's methods and openapi.json all come from this table.
import * as z from "zod";
import { KeyHistory, SignedAuditEntry } from "./audit.ts";
import {
  Certificate,
  CertificateDetail,
  CertificateUpload,
  Key,
  PolicyEffect,
  PolicyText,
  SealedKey,
} from "./certificates.ts";
import { Estimate, Traffic } from "./estimate.ts";
import { ColoHealth, ColoReport, Enrolment, FeedPage, FeedRequest, HeldRecords, Proof } from "./feed.ts";
import { Colo, ColoChange, ColoSpec, MAX_COLOS, RoundTrip } from "./fleet.ts";
import { Base64, ColoId, Id, KeyId, Name, Time } from "./names.ts";
import { FleetEffect, Status } from "./progress.ts";
import { Settings } from "./settings.ts";
import { IssuedToken, NewToken, Token } from "./tokens.ts";

/** Who may call: a token with at least this role, or a special credential. `admin` is one not tied to a zone. */
export type Access = "read" | "write" | "zone-admin" | "admin" | "colo" | "enrolment" | "sign-in" | "recovery";

export interface Endpoint {
  summary: string;
  route: `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /v1/${string}`;
  access: Access;
  /** Fields that the path does not name go in the query for GET and DELETE, and otherwise in a JSON body. */
  input: z.ZodObject;
  output: z.ZodType;
}

export const Zone = z.object({ id: Id, name: z.string(), created_at: Time, certificates: z.int() });
export type Zone = z.infer<typeof Zone>;

const input = z.strictObject;
const nothing = input({});
const zone = Id;
const dryRun = { dry_run: z.boolean().default(false) };
const paging = { cursor: z.string().max(200).optional(), limit: z.int().min(1).max(1000).default(50) };
const page = <Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; cursor: z.ZodNullable<z.ZodString> }> =>
  z.object({ items: z.array(item), cursor: z.string().nullable() });
const Acknowledgement = z.object({ unacknowledged: z.array(ColoId) });
const Invitation = z.object({ id: ColoId, token: z.string(), expires_at: Time });
const BackupRows = z.array(
  z.object({ table: z.string(), row: z.record(z.string(), z.union([z.string(), z.number(), z.null()])) }),
);

export const endpoints = {
  status: {
    summary: "Generations, pending work and colo health",
    route: "GET /v1/status",
    access: "read",
    input: nothing,
    output: Status,
  },
  getSettings: {
    summary: "Read the settings",
    route: "GET /v1/settings",
    access: "read",
    input: nothing,
    output: Settings,
  },
  updateSettings: {
    summary: "Change settings",
    route: "PATCH /v1/settings",
    access: "admin",
    input: Settings.partial(),
    output: Settings,
  },

  listZones: {
    summary: "List the zones that the token can see",
    route: "GET /v1/zones",
    access: "read",
    input: input(paging),
    output: page(Zone),
  },
  createZone: {
    summary: "Create a zone, or return the one with this name",
    route: "POST /v1/zones",
    access: "admin",
    input: input({ name: Name }),
    output: Zone,
  },
  deleteZone: {
    summary: "Delete a zone that has no keys, and its tokens",
    route: "DELETE /v1/zones/{zone}",
    access: "admin",
    input: input({ zone }),
    output: Acknowledgement,
  },

  whoami: {
    summary: "Describe the calling token",
    route: "GET /v1/tokens/self",
    access: "read",
    input: nothing,
    output: Token,
  },
  signOut: {
    summary: "Delete the calling token",
    route: "DELETE /v1/tokens/self",
    access: "read",
    input: nothing,
    output: nothing,
  },
  listTokens: {
    summary: "List tokens",
    route: "GET /v1/tokens",
    access: "zone-admin",
    input: input(paging),
    output: page(Token),
  },
  createToken: {
    summary: "Create a token; its secret is shown once",
    route: "POST /v1/tokens",
    access: "zone-admin",
    input: NewToken,
    output: IssuedToken,
  },
  deleteToken: {
    summary: "Delete a token",
    route: "DELETE /v1/tokens/{id}",
    access: "zone-admin",
    input: input({ id: Id }),
    output: Acknowledgement,
  },
  createSignInCode: {
    summary: "Make a single-use code that signs the console in with the caller's rights",
    route: "POST /v1/sign-in-codes",
    access: "read",
    input: nothing,
    output: z.object({ code: z.string(), expires_at: Time }),
  },
  signIn: {
    summary: "Exchange a sign-in code, sent as the bearer, for a twelve-hour token",
    route: "POST /v1/sessions",
    access: "sign-in",
    input: nothing,
    output: IssuedToken,
  },
  recoverAdmin: {
    summary: "Make an admin token, with the bearer that the root secret yields",
    route: "POST /v1/recovery/admin-token",
    access: "recovery",
    input: input({
      /** Deletes every other admin token. */ replace: z.boolean().default(false),
      owner: Name.default("operator"),
    }),
    output: IssuedToken,
  },

  getFleet: {
    summary: "The inventory and measured round trips",
    route: "GET /v1/fleet",
    access: "read",
    input: nothing,
    output: z.object({ colos: z.array(Colo), round_trips: z.array(RoundTrip) }),
  },
  getHealth: {
    summary: "Each colo's latest report",
    route: "GET /v1/fleet/health",
    access: "admin",
    input: nothing,
    output: z.object({ reports: z.array(z.object({ colo: ColoId, time: Time, health: ColoHealth })) }),
  },
  addColos: {
    summary: "Add colos, or invite again those that have not enrolled",
    route: "POST /v1/colos",
    access: "admin",
    input: input({ colos: z.array(ColoSpec).min(1).max(MAX_COLOS), ...dryRun }),
    output: FleetEffect.extend({ invitations: z.array(Invitation) }),
  },
  updateColo: {
    summary: "Move, relabel, drain or undrain a colo",
    route: "PATCH /v1/colos/{id}",
    access: "admin",
    input: input({ id: ColoId, ...ColoChange.shape, ...dryRun }),
    output: FleetEffect,
  },
  removeColo: {
    summary: "Remove a colo and replace the keys that it held",
    route: "DELETE /v1/colos/{id}",
    access: "admin",
    input: input({ id: ColoId, ...dryRun }),
    output: FleetEffect,
  },
  revokeColos: {
    summary: "Revoke colos, or every colo in a country and its territories",
    route: "POST /v1/revocations",
    access: "admin",
    input: input({
      colos: z.array(ColoId).max(MAX_COLOS).default([]),
      country: z.string().max(8).optional(),
      ...dryRun,
    }),
    output: FleetEffect,
  },
  rotate: {
    summary: "Stage a new generation of the master key; `status` shows progress",
    route: "POST /v1/rotations",
    access: "admin",
    input: input(dryRun),
    output: z.object({ generation: z.int(), colo_keys: z.int(), policy_keys: z.int(), offline: z.array(ColoId) }),
  },
  estimate: {
    summary: "Holders, latency and redundancy of a policy",
    route: "POST /v1/estimate",
    access: "read",
    input: input({
      policy: PolicyText,
      traffic: Traffic.optional(),
    }),
    output: Estimate,
  },

  getPolicyKey: {
    summary: "The public key to seal to under a policy",
    route: "POST /v1/zones/{zone}/policy-keys",
    access: "write",
    input: input({
      zone,
      policy: PolicyText,
      /** A certificate being renewed: the holder minimum does not apply to its present policy. */ renewing:
        Id.optional(),
    }),
    output: z.object({ id: Id, policy: PolicyText, public_key: Base64 }),
  },
  listKeys: {
    summary: "List keys",
    route: "GET /v1/zones/{zone}/keys",
    access: "read",
    input: input({ zone, exposed: z.boolean().optional(), ...paging }),
    output: page(Key),
  },
  getKey: {
    summary: "Read a key's public details",
    route: "GET /v1/zones/{zone}/keys/{key_id}",
    access: "read",
    input: input({ zone, key_id: KeyId }),
    output: Key,
  },
  createKey: {
    summary: "Store a sealed key whose certificate comes later",
    route: "POST /v1/zones/{zone}/keys",
    access: "write",
    input: input({ zone, public_key: Base64.max(2048), key: SealedKey, renewing: Id.optional() }),
    output: Key,
  },
  deleteKey: {
    summary: "Delete a key that no certificate uses",
    route: "DELETE /v1/zones/{zone}/keys/{key_id}",
    access: "write",
    input: input({ zone, key_id: KeyId }),
    output: Acknowledgement,
  },
  setPolicy: {
    summary: "Change a key's policy in place",
    route: "PATCH /v1/zones/{zone}/keys/{key_id}",
    access: "write",
    input: input({ zone, key_id: KeyId, policy: PolicyText, ...dryRun }),
    output: PolicyEffect,
  },
  testSignature: {
    summary: "Have a colo sign a random message, and verify the result",
    route: "POST /v1/zones/{zone}/keys/{key_id}/test-signatures",
    access: "write",
    input: input({ zone, key_id: KeyId, colo: ColoId }),
    output: z.object({
      colo: ColoId,
      signed_by: ColoId,
      scheme: z.string(),
      verified: z.boolean(),
      elapsed_ms: z.number(),
    }),
  },

  listCertificates: {
    summary: "List certificates, newest first",
    route: "GET /v1/zones/{zone}/certificates",
    access: "read",
    input: input({
      zone,
      /** Part of a hostname. */ search: z.string().max(253).optional(),
      /** A whole hostname. */ host: z.string().max(253).optional(),
      ...paging,
    }),
    output: page(Certificate),
  },
  getCertificate: {
    summary: "Read a certificate and its chain",
    route: "GET /v1/zones/{zone}/certificates/{id}",
    access: "read",
    input: input({ zone, id: Id }),
    output: CertificateDetail,
  },
  createCertificate: {
    summary: "Upload a certificate with a key sealed by the client",
    route: "POST /v1/zones/{zone}/certificates",
    access: "write",
    input: input({ zone, ...CertificateUpload.shape }),
    output: Certificate,
  },
  renewCertificate: {
    summary: "Replace a certificate's chain and key, keeping its id and policy",
    route: "PUT /v1/zones/{zone}/certificates/{id}",
    access: "write",
    input: input({ zone, id: Id, ...CertificateUpload.shape }),
    output: Certificate,
  },
  deleteCertificate: {
    summary: "Delete a certificate, and its key if no other uses it",
    route: "DELETE /v1/zones/{zone}/certificates/{id}",
    access: "write",
    input: input({ zone, id: Id }),
    output: Acknowledgement,
  },

  listAudit: {
    summary: "The signed log of changes",
    route: "GET /v1/audit/entries",
    access: "admin",
    input: input({ newest_first: z.boolean().default(false), ...paging }),
    output: page(SignedAuditEntry),
  },
  auditReport: {
    summary: "Who could open each of a zone's keys, deleted ones included, and when",
    route: "GET /v1/zones/{zone}/audit-report",
    access: "read",
    input: input({ zone, key_id: KeyId.optional(), ...paging }),
    output: page(KeyHistory),
  },

  startBackup: {
    summary: "Take a snapshot, and return the root secret encrypted to an age recipient",
    route: "POST /v1/backups",
    access: "admin",
    input: input({ recipient: z.string().max(4000) }),
    output: z.object({ id: Id, version: z.int(), rows: z.int(), root_secret: Base64 }),
  },
  readBackup: {
    summary: "Page through a snapshot",
    route: "GET /v1/backups/{id}",
    access: "admin",
    input: input({ id: Id, ...paging }),
    output: page(BackupRows.element),
  },
  loadBackup: {
    summary: "Load a snapshot's rows into an empty control",
    route: "POST /v1/recovery/rows",
    access: "recovery",
    input: input({ version: z.int(), rows: BackupRows.max(1000), last: z.boolean() }),
    output: nothing,
  },
  acceptGap: {
    summary: "Finish a restore without the colos that have not sent their records",
    route: "POST /v1/recovery/accept-gap",
    access: "recovery",
    input: nothing,
    output: z.object({ skipped: z.array(ColoId) }),
  },

  enrol: {
    summary: "Bind an enrolment token to a colo's identity",
    route: "POST /v1/enrol",
    access: "enrolment",
    input: Enrolment,
    output: z.object({ id: ColoId }),
  },
  followFeed: {
    summary: "Wait for records",
    route: "POST /v1/feed",
    access: "colo",
    input: FeedRequest,
    output: FeedPage,
  },
  sendProof: {
    summary: "Prove that a key opens",
    route: "POST /v1/feed/proofs",
    access: "colo",
    input: Proof,
    output: nothing,
  },
  sendReport: {
    summary: "Report health, round trips and opened keys",
    route: "POST /v1/feed/reports",
    access: "colo",
    input: ColoReport,
    output: nothing,
  },
  sendRecords: {
    summary: "Give a restored control the records that it lacks",
    route: "POST /v1/feed/records",
    access: "colo",
    input: HeldRecords,
    output: nothing,
  },
} as const satisfies Record<string, Endpoint>;

export type EndpointName = keyof typeof endpoints;
export type Input<Name extends EndpointName> = z.input<(typeof endpoints)[Name]["input"]>;
export type ParsedInput<Name extends EndpointName> = z.output<(typeof endpoints)[Name]["input"]>;
export type Output<Name extends EndpointName> = z.output<(typeof endpoints)[Name]["output"]>;

export interface Route {
  method: string;
  path: string;
  pathFields: string[];
  hasBody: boolean;
}

export function routeOf({ route }: Endpoint): Route {
  const [method = "", path = ""] = route.split(" ");
  const pathFields = path.match(/(?<=\{)\w+(?=\})/g) ?? [];
  return { method, path, pathFields, hasBody: method !== "GET" && method !== "DELETE" };
}
