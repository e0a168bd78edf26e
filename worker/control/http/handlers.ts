import type { EndpointName, endpoints, Output, ParsedInput } from "../../../schemas/api.ts";
import type { Callers } from "../access/authenticate.ts";
import { createSignInCode, recoverAdmin, signIn } from "../access/sessions.ts";
import { actorOf, createToken, deleteToken, describeToken, listTokens } from "../access/tokens.ts";
import { createZone, deleteZone, listZones } from "../access/zones.ts";
import { auditReport, listAudit } from "../audit/report.ts";
import { acceptGap, loadBackup, receiveHeldRecords } from "../backup/restore.ts";
import { readBackup, startBackup } from "../backup/snapshot.ts";
import { getCertificate, listCertificates } from "../certificates/listing.ts";
import { deleteCertificate, offerPolicyKey, storeKey, storeSealedUpload } from "../certificates/upload.ts";
import type { ControlPlane } from "../control.ts";
import { awaitAcknowledgement } from "../feed/acknowledgement.ts";
import { followFeed } from "../feed/follow.ts";
import { latestReports, measuredRoundTrips, receiveReport } from "../feed/reports.ts";
import { removeColo, revokeColos, updateColo } from "../fleet/changes.ts";
import { addColos, enrol } from "../fleet/enrolment.ts";
import { estimatePolicy } from "../fleet/estimates.ts";
import { describeFleet, readStatus } from "../fleet/status.ts";
import { deleteKey, describeKey, listKeys, requireKey } from "../keys/keys.ts";
import { receiveProof } from "../keys/proofs.ts";
import { setPolicy } from "../keys/rewrap.ts";
import { testSignature } from "../keys/test-signature.ts";
import { rotate } from "../rotation/rotate.ts";
import { readSettings, updateSettings } from "../settings.ts";

/** An endpoint with nothing to say may return nothing. */
type Answer<Name extends EndpointName> =
  Output<Name> extends Record<string, never> ? unknown : Output<Name> | Promise<Output<Name>>;

export type Handlers = {
  [Name in EndpointName]: (
    input: ParsedInput<Name>,
    caller: Callers[(typeof endpoints)[Name]["access"]],
  ) => Answer<Name>;
};

export function createHandlers(control: ControlPlane): Handlers {
  async function acknowledged(work: unknown): Promise<{ unacknowledged: string[] }> {
    await work;
    return { unacknowledged: await awaitAcknowledgement(control) };
  }

  return {
    status: (_, token) => readStatus(control, token.zone),
    getSettings: () => readSettings(control),
    updateSettings: (input, token) => updateSettings(control, actorOf(token), input),

    listZones: (input, token) => listZones(control, token.zone, input),
    createZone: ({ name }, token) => createZone(control, actorOf(token), name),
    deleteZone: ({ zone }, token) => acknowledged(deleteZone(control, actorOf(token), zone)),

    whoami: (_, token) => describeToken(token),
    signOut: (_, token) => deleteToken(control, token, token.id),
    listTokens: (input, token) => listTokens(control, token, input),
    createToken: (input, token) => createToken(control, token, input),
    deleteToken: ({ id }, token) => acknowledged(deleteToken(control, token, id)),
    createSignInCode: (_, token) => createSignInCode(control, token),
    signIn: (_, code) => signIn(control, code),
    recoverAdmin: (input) => recoverAdmin(control, input),

    getFleet: () => ({ colos: describeFleet(control), round_trips: measuredRoundTrips(control) }),
    getHealth: () => ({ reports: latestReports(control) }),
    addColos: (input, token) => addColos(control, actorOf(token), input),
    updateColo: (input, token) => updateColo(control, actorOf(token), input),
    removeColo: (input, token) => removeColo(control, actorOf(token), input),
    revokeColos: (input, token) => revokeColos(control, actorOf(token), input),
    rotate: ({ dry_run }, token) => rotate(control, actorOf(token), dry_run),
    estimate: (input) => estimatePolicy(control, input),

    getPolicyKey: (input, token) => offerPolicyKey(control, actorOf(token), input),
    listKeys: (input) => listKeys(control, input),
    getKey: (input) => describeKey(control, requireKey(control, input)),
    createKey: (input, token) => storeKey(control, actorOf(token), input),
    deleteKey: (input, token) => acknowledged(control.exclusively(() => deleteKey(control, actorOf(token), input))),
    setPolicy: async (input, token) => ({
      ...(await setPolicy(control, actorOf(token), input)),
      unacknowledged: input.dry_run ? [] : await awaitAcknowledgement(control),
    }),
    testSignature: (input, token) => testSignature(control, token, input),

    listCertificates: (input) => listCertificates(control, input),
    getCertificate: ({ zone, id }) => getCertificate(control, zone, id),
    createCertificate: (input, token) => storeSealedUpload(control, actorOf(token), input),
    renewCertificate: (input, token) => storeSealedUpload(control, actorOf(token), input),
    deleteCertificate: ({ zone, id }, token) => acknowledged(deleteCertificate(control, actorOf(token), zone, id)),

    listAudit: (input) => listAudit(control, input),
    auditReport: (input) => auditReport(control, input),

    startBackup: ({ recipient }, token) => startBackup(control, actorOf(token), recipient),
    readBackup: (input) => readBackup(control, input),
    loadBackup: (input) => loadBackup(control, input),
    acceptGap: () => ({ skipped: acceptGap(control) }),

    enrol: (input, colo) => enrol(control, colo, input),
    followFeed: (input, colo) => followFeed(control, colo, input),
    sendProof: (input, colo) => receiveProof(control, colo, input),
    sendReport: (input, colo) => receiveReport(control, colo, input),
    sendRecords: (input, colo) => receiveHeldRecords(control, colo, input),
  };
}
