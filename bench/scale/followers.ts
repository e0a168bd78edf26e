// Colos that enrol, follow the feed over HTTP and acknowledge it, but store nothing: hundreds fit on one machine.
import { Agent, request } from "node:http";
import { setTimeout } from "node:timers/promises";
import { ColoIdentity } from "#wasm";
import { base64, randomBytes, sha256Hex } from "../../core/encoding.ts";
import { coloCredential } from "../../core/enrolment.ts";
import { type FeedPage, MAX_FEED_WAIT_MS } from "../../schemas/feed.ts";
import { createClient } from "../../sdk/client.ts";
import { CITIES, type TestFleet } from "../../tests/support/fleet.ts";

const PLACES = Object.values(CITIES);

export const followerId = (index: number): string => `F${index}`;

export class Followers {
  readonly #fleet: TestFleet;
  readonly #credentials: string[] = [];
  #agent?: Agent;

  constructor(fleet: TestFleet) {
    this.#fleet = fleet;
  }

  async enrol(count: number): Promise<void> {
    const { admin, api } = this.#fleet;
    const colos = Array.from({ length: count }, (_, index) => ({
      ...(PLACES[index % PLACES.length] ?? CITIES.FRA),
      id: followerId(index),
      url: "http://127.0.0.1:1",
    }));
    for (const { token } of (await admin.addColos({ colos })).invitations) {
      const secret = randomBytes(32);
      const identity = base64.encode(ColoIdentity.fromSeed(secret).publicKey());
      await createClient({ api, token }).enrol({ identity, credential_hash: sha256Hex(coloCredential(secret)) });
      this.#credentials.push(coloCredential(secret));
    }
  }

  /** Each starts from the present head, as a colo that has caught up would. */
  async start(): Promise<void> {
    const { position } = await this.#fleet.admin.status();
    const agent = new Agent({ keepAlive: true });
    this.#agent = agent;
    for (const credential of this.#credentials) {
      void (async (): Promise<void> => {
        for (let after = position; this.#agent === agent; ) {
          const page = await this.#poll(agent, credential, JSON.stringify({ after, wait_ms: MAX_FEED_WAIT_MS }));
          after = page?.through ?? (await setTimeout(100, after));
        }
      })();
    }
    await setTimeout(1000);
  }

  stop(): void {
    this.#agent?.destroy();
    this.#agent = undefined;
  }

  #poll(agent: Agent, credential: string, body: string): Promise<FeedPage | undefined> {
    return new Promise((resolve) => {
      const options = { method: "POST", agent, headers: { authorization: `Bearer ${credential}` } };
      request(`${this.#fleet.api}/v1/feed`, options, (response) =>
        response.toArray().then(
          (chunks) => resolve(JSON.parse(Buffer.concat(chunks).toString())),
          () => resolve(undefined),
        ),
      )
        .on("error", () => resolve(undefined))
        .end(body);
    });
  }
}
