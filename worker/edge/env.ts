import type { Follower } from "./feed/follower.ts";

export interface Env {
  RECORDS: KVNamespace;
  FOLLOWER: DurableObjectNamespace<Follower>;
  CONTROL_URL: string;
  /** Names this colo and pins control's signing key, so it is needed after enrolment too. */
  ENROLMENT_TOKEN: string;
  /** 32 random bytes in base64, from which the colo's identity and its credential at control derive. */
  COLO_SECRET: string;
  /** The base URL of an OTLP/HTTP collector. */
  OTLP_ENDPOINT?: string;
  /** The most forwards in flight to one peer. */
  PEER_LIMIT?: string;
  /** The most forwards in flight for one zone. */
  ZONE_LIMIT?: string;
}

/** A stub belongs to the request that made it, so it is never kept. */
export function followerOf(env: Env): DurableObjectStub<Follower> {
  return env.FOLLOWER.getByName("follower");
}
