// The calls that a colo makes to control.
import { base64, sha256Hex } from "../../../core/encoding.ts";
import { ErrorBody } from "../../../schemas/errors.ts";
import { type ColoReport, type Enrolment, FeedPage, type Proof } from "../../../schemas/feed.ts";
import type { Position } from "../../../schemas/names.ts";
import type { Colo } from "../colo.ts";
import type { Env } from "../env.ts";
import { urlOf } from "../http.ts";

const TIMEOUT_MS = 10_000;

/** Control itself answered, and said no. Errors from the network or a proxy are plain ones. */
export class ControlRefusal extends Error {
  override name = "ControlRefusal";
  readonly code: string;

  constructor({ error }: ErrorBody) {
    super(error.message);
    this.code = error.code;
  }
}

export class ControlClient {
  readonly #colo: Colo;

  constructor(colo: Colo) {
    this.#colo = colo;
  }

  async enrol(): Promise<void> {
    const { identity, credential, env } = this.#colo;
    const enrolment: Enrolment = {
      identity: base64.encode(identity.publicKey()),
      credential_hash: sha256Hex(credential),
      relay: isOnCloudflare(env),
    };
    await this.#post("/v1/enrol", enrolment, { bearer: env.ENROLMENT_TOKEN.trim() });
  }

  async follow(after: Position, waitMs: number): Promise<FeedPage> {
    return FeedPage.parse(await this.#post("/v1/feed", { after, wait_ms: waitMs }, { waitMs }));
  }

  async prove(proof: Proof): Promise<void> {
    await this.#post("/v1/feed/proofs", proof);
  }

  async report(report: ColoReport): Promise<void> {
    await this.#post("/v1/feed/reports", report);
  }

  async sendRecords(records: string[], last: boolean): Promise<void> {
    await this.#post("/v1/feed/records", { records, last });
  }

  async #post(path: string, body: unknown, { bearer = this.#colo.credential, waitMs = 0 } = {}): Promise<unknown> {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(new Error("control did not answer in time")), TIMEOUT_MS + waitMs);
    try {
      const response = await fetch(urlOf(this.#colo.env.CONTROL_URL, path), {
        method: "POST",
        headers: { authorization: `Bearer ${bearer}`, "content-type": "application/json" },
        body: JSON.stringify(body),
        redirect: "manual",
        signal: abort.signal,
      });
      if (response.ok) return await response.json();
      const refusal = ErrorBody.safeParse(await response.json().catch(() => null));
      if (refusal.success && response.status < 500) throw new ControlRefusal(refusal.data);
      throw new Error(`control answered ${response.status} ${refusal.data?.error.message ?? ""}`.trim());
    } finally {
      clearTimeout(timer);
    }
  }
}

/** Jurisdictions exist only on Cloudflare's network. `request.cf` would not do: wrangler imitates it. */
function isOnCloudflare(env: Env): boolean {
  try {
    env.FOLLOWER.jurisdiction("eu");
    return true;
  } catch {
    return false;
  }
}
