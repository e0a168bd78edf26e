// Control's own code on Node's SQLite, with a clock, crashes and background steps under the test's control.

import { DatabaseSync } from "node:sqlite";
import { afterEach, beforeEach, vi } from "vitest";
import { randomBytes } from "../../core/encoding.ts";
import { recoveryToken } from "../../core/enrolment.ts";
import { openUnverified } from "../../core/signed.ts";
import { createClient } from "../../sdk/client.ts";
import { uploadCertificate } from "../../sdk/upload.ts";
import { KeyAuthority } from "../../worker/authority/authority.ts";
import { ControlPlane } from "../../worker/control/control.ts";
import { createApp } from "../../worker/control/http/app.ts";
import { adoptRegionDefinitions, reconcile } from "../../worker/control/reconcile.ts";
import { newCertificate } from "../edge/client.ts";
import { specOf } from "../support/fleet.ts";
import { HoardingColo } from "./colo.ts";
import { sqlStorage } from "./sqlite.ts";

export function withTestClock() {
  beforeEach(() => void vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"] }));
  afterEach(() => void vi.useRealTimers());
}

/** Lets real asynchronous work, such as WebCrypto's, go on. */
const yieldToNode = () => new Promise((resolve) => setImmediate(resolve));

export class World {
  sqlite = new DatabaseSync(":memory:");
  colos = new Map();
  /** When this many more transactions have committed, control dies in the middle of the next. */
  crashAfter = Infinity;
  crashed = false;

  constructor(rootSecret = randomBytes(32), minHolders = 1) {
    this.rootSecret = rootSecret;
    this.minHolders = minHolders;
    this.authority = new KeyAuthority(rootSecret);
    this.recovery = this.directClient(recoveryToken(rootSecret));
  }

  static async create(colos = ["FRA", "AMS", "CDG", "NRT"], minHolders = 1) {
    const world = new World(undefined, minHolders);
    await world.restart();
    world.adminToken = (await world.recovery.recoverAdmin()).token;
    world.admin = world.client(world.adminToken);
    world.zone = (await world.admin.createZone({ name: "example" })).id;
    for (const colo of colos) await world.join(colo);
    await world.settle();
    return world;
  }

  async restart() {
    this.crashed = false;
    this.crashAfter = Infinity;
    const storage = sqlStorage(this.sqlite, (moment) => {
      if (moment === "commit" && this.crashAfter-- <= 0) this.crashed = true;
      if (this.crashed || this.storage !== storage) throw new Error("control is dead");
    });
    this.storage = storage;
    this.control = await ControlPlane.open({
      storage,
      authority: this.authority,
      now: () => Date.now(),
      wake() {},
      defaultMinHolders: this.minHolders,
    });
    adoptRegionDefinitions(this.control);
    this.app = createApp(this.control);
  }

  /** Colos follow the feed, and time passes, until control answers. */
  async fetch(url, init) {
    let response = null;
    const request = Promise.resolve(this.app.fetch(new Request(new URL(url, "http://control"), init)));
    request.then((answer) => (response = answer));
    for (await yieldToNode(); !response; await yieldToNode()) {
      if (vi.getTimerCount() === 0) continue;
      await this.follow();
      await yieldToNode();
      if (!response) await vi.advanceTimersByTimeAsync(500);
    }
    return response;
  }

  client(token) {
    return createClient({ api: "http://control", token, fetch: (url, init) => this.fetch(url, init) });
  }

  directClient(token) {
    const fetch = async (url, init) => {
      let response = null;
      Promise.resolve(this.app.fetch(new Request(url, init))).then((answer) => (response = answer));
      while (!response) await vi.advanceTimersByTimeAsync(0);
      return response;
    };
    return createClient({ api: "http://control", token, fetch });
  }

  async cloudflare(method, path, body, token = this.adminToken) {
    const url = `/client/v4/zones/${this.zone}/custom_certificates${path}`;
    const headers = { authorization: `Bearer ${token}` };
    const response = await this.fetch(url, {
      method,
      headers,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    return { status: response.status, ...(await response.json()) };
  }

  async invite(colo) {
    const spec = { url: "http://127.0.0.1:1", ...specOf(colo) };
    return (await this.admin.addColos({ colos: [spec] })).invitations[0].token;
  }

  async join(spec) {
    const colo = new HoardingColo(this, await this.invite(spec));
    await colo.enrol();
    this.colos.set(colo.id, colo);
    return colo;
  }

  async upload(policy, host) {
    const files = await newCertificate(host);
    const certificate = await uploadCertificate(this.admin, { zone: this.zone, policy, ...files });
    return { ...files, certificate, id: certificate.id, name: { zone: this.zone, key_id: certificate.key_id } };
  }

  async follow() {
    for (const colo of this.colos.values()) {
      if (!colo.online) continue;
      await colo.follow().catch((error) => {
        if (error.code === "forbidden") colo.online = false;
        else if (!this.crashed && !["restoring", "unauthenticated"].includes(error.code)) throw error;
      });
    }
  }

  step() {
    return reconcile(this.control);
  }

  async settle() {
    let moved = false;
    do {
      await this.follow();
      for (moved = false; await this.step(); ) moved = true;
    } while (moved);
  }

  /** Every record that control publishes now, those meant for other colos too. */
  allRecords() {
    return new Map(
      this.control.db.all("SELECT * FROM records").map(({ name, signed }) => [name, openUnverified(signed)]),
    );
  }

  /** The colos that can open a key from today's records with all that they ever held. */
  openers(name) {
    const records = this.allRecords();
    return [...this.colos.values()]
      .filter((colo) => colo.open(name, records))
      .map(({ id }) => id)
      .sort();
  }

  /** Changes whenever anything is committed. */
  get changes() {
    return this.control.db.count("audit");
  }
}
