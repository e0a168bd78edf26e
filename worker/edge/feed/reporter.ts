// Adds up what the colo's isolates did, and tells control.
import type { ColoHealth } from "../../../schemas/feed.ts";
import { type ActivityReport, TALLIES } from "../sight/activity.ts";
import type { ControlClient } from "./control.ts";
import type { RecordStore } from "./store.ts";

const MAX_OPENED = 1000;
const MAX_ALARMS = 20;
const MAX_PEERS = 64;

export class Reporter {
  readonly #store: RecordStore;
  readonly #control: ControlClient;
  #health = emptyHealth();
  #since = Date.now();
  /** Control shows the latest report, so an empty one follows the last that had something to say. */
  #wasQuiet = true;

  constructor(store: RecordStore, control: ControlClient) {
    this.#store = store;
    this.#control = control;
  }

  add({ tallies, alarms, peers, opened }: ActivityReport): void {
    const health = this.#health;
    for (const tally of TALLIES) health[tally] += tallies[tally];
    health.alarms = [...new Set([...alarms, ...health.alarms])].slice(0, MAX_ALARMS);
    for (const peer of peers) {
      const known = health.peers.find(({ id }) => id === peer.id);
      if (known) Object.assign(known, peer, { forwarded: known.forwarded + peer.forwarded });
      else if (health.peers.length < MAX_PEERS) health.peers.push(peer);
    }
    this.#store.addOpened(opened);
  }

  /** Counts that cannot be delivered are dropped; opened keys are evidence, and wait. */
  async send(): Promise<void> {
    const health = { ...this.#health, window_ms: Math.max(0, Date.now() - this.#since) };
    this.#health = emptyHealth();
    this.#since = Date.now();
    const quiet = health.alarms.length === 0 && TALLIES.every((tally) => health[tally] === 0);
    let opened = this.#store.opened(MAX_OPENED);
    if (quiet && this.#wasQuiet && opened.keys.length === 0) return;
    do {
      await this.#control.report({ health, opened: opened.keys });
      this.#wasQuiet = quiet;
      this.#store.dropOpened(opened.last);
      opened = this.#store.opened(MAX_OPENED);
    } while (opened.keys.length === MAX_OPENED);
  }
}

function emptyHealth(): ColoHealth {
  return { window_ms: 0, local: 0, forwarded: 0, served: 0, failed: 0, shed: 0, alarms: [], peers: [] };
}
