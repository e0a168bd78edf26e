import { ColoIdentity } from "#wasm";
import { base64 } from "../../core/encoding.ts";
import { coloCredential, readEnrolmentToken } from "../../core/enrolment.ts";
import { Verifier } from "../../core/signed.ts";
import type { Env } from "./env.ts";
import { RecordView } from "./feed/view.ts";
import { Peers } from "./forwarding/peers.ts";
import { Channels } from "./forwarding/wire.ts";
import { Activity } from "./sight/activity.ts";
import { Meter } from "./sight/totals.ts";
import { Tracer } from "./sight/trace.ts";
import { Keyring } from "./signing/keyring.ts";
import { Tokens } from "./signing/tokens.ts";
import { Turns } from "./signing/turns.ts";

/** Everything that one isolate keeps between requests. */
export class Colo {
  readonly env: Env;
  readonly id: string;
  readonly identity: ColoIdentity;
  readonly credential: string;
  readonly verifier: Verifier;
  readonly activity: Activity;
  readonly tracer: Tracer;
  readonly records: RecordView;
  readonly keyring: Keyring;
  readonly channels: Channels;
  readonly peers: Peers;
  readonly tokens = new Tokens(this);
  readonly meter = new Meter(this);
  readonly turns = new Turns();

  constructor(env: Env) {
    for (const name of ["CONTROL_URL", "ENROLMENT_TOKEN", "COLO_SECRET"] as const) {
      if (!env[name]) throw new Error(`${name} is not set`);
    }
    if (!/^[A-Za-z0-9+/]{43}=$/.test(env.COLO_SECRET.trim())) throw new Error("COLO_SECRET must be 32 bytes in base64");
    const { colo, signingKey } = readEnrolmentToken(env.ENROLMENT_TOKEN);
    const secret = base64.decode(env.COLO_SECRET.trim());
    this.env = env;
    this.id = colo;
    this.identity = ColoIdentity.fromSeed(secret);
    this.credential = coloCredential(secret);
    this.verifier = new Verifier(signingKey);
    this.activity = new Activity(colo);
    this.tracer = new Tracer(colo, env.OTLP_ENDPOINT);
    this.records = new RecordView(this);
    this.keyring = new Keyring(this);
    this.channels = new Channels(this);
    this.peers = new Peers(this);
  }
}

let current: Colo | undefined;

/** The follower shares this with requests wherever the runtime puts them in one isolate, as self-hosted workerd does. */
export function coloOf(env: Env): Colo {
  if (!current || current.env.COLO_SECRET !== env.COLO_SECRET) current = new Colo(env);
  return current;
}
