import { expect, test } from "vitest";
import { Budget, type Candidate, chooseHolder, dueForProbe, hasRoom, Link, patienceFor } from "./routing.ts";

const NOW = 1_000_000;

function holder(id: string, modelledMs: number, measuredMs?: number): Candidate {
  const link = new Link();
  for (let count = 0; measuredMs !== undefined && count < 16; count++) link.answered(measuredMs, NOW);
  return { id, modelledMs, draining: false, link };
}

function takeDown({ link }: Candidate, now = NOW) {
  while (!link.down) link.failed(now);
}

test("a measurement outranks the model until it is old", () => {
  const holders = [holder("A", 20, 90), holder("B", 50)];
  expect(chooseHolder(holders, NOW)?.id).toBe("B");
  expect(chooseHolder(holders, NOW + 61_000)?.id).toBe("A");
});

test("a fleet on one machine keeps its geography", () => {
  expect(chooseHolder([holder("far", 200, 0), holder("near", 20, 1)], NOW)?.id).toBe("near");
});

test("load spreads over holders that are about as near, and to the least busy first", () => {
  const holders = [holder("A", 100), holder("B", 105), holder("C", 150)];
  const chosen = [1, 2, 3, 4].map((turn) => {
    const next = chooseHolder(holders, NOW);
    next.link.lastChosen = turn;
    return next.id;
  });
  expect(chosen).toEqual(["A", "B", "A", "B"]);
  holders[0].link.inFlight = 5;
  expect(chooseHolder(holders, NOW)?.id).toBe("B");
});

test("draining holders, then those out of use, are the last resort", () => {
  const [down, draining, far] = [holder("down", 1), { ...holder("draining", 2), draining: true }, holder("far", 300)];
  takeDown(down);
  expect([[down, draining, far], [down, draining], [down], []].map((each) => chooseHolder(each, NOW)?.id)).toEqual([
    "far",
    "draining",
    "down",
    undefined,
  ]);
});

test("only failures in a row take a peer out, and each relapse keeps it out for longer", () => {
  const peer = holder("A", 10);
  const { link } = peer;
  for (let count = 0; count < 10; count++) {
    link.failed(NOW);
    link.answered(10, NOW);
  }
  expect(link.down).toBe(false);

  takeDown(peer);
  expect([dueForProbe([peer], NOW + 999), dueForProbe([peer], NOW + 1000)]).toEqual([undefined, peer]);
  link.probed(true, NOW + 1000);
  expect(link.down).toBe(false);
  link.failed(NOW + 1000);
  expect([link.down, link.nextProbeAt]).toEqual([true, NOW + 3000]);
});

test("however many holders there are, only the nearest four are probed", () => {
  const holders = Array.from({ length: 339 }, (_, index) => holder(String(index), index));
  const probed = [];
  for (let due = dueForProbe(holders, NOW); due; due = dueForProbe(holders, NOW)) {
    due.link.probeStarted(NOW);
    probed.push(due.id);
  }
  expect(probed).toEqual(["0", "1", "2", "3"]);
});

test("a hedge follows the usual answer closely, ignores outliers, and allows for the work", () => {
  const peer = holder("A", 100);
  for (let count = 0; count < 64; count++) peer.link.answered(count % 32 === 0 ? 900 : 100, NOW);
  const patience = (workMs: number, remainingMs = 5000) => patienceFor(peer, { workMs, remainingMs, now: NOW });
  expect(patience(0)).toEqual({ hedgeMs: 122, stallMs: 500 });
  expect(patience(150).hedgeMs).toBe(422);
  expect(patience(0, 300)).toEqual({ hedgeMs: 100, stallMs: 100 });
});

test("a budget allows its burst, and then only what is earned", () => {
  const budget = new Budget(20);
  let spent = 0;
  for (let request = 0; request < 10_000; request++) {
    budget.earn(0.05);
    if (budget.spend()) spent++;
  }
  expect(spent).toBeGreaterThan(500);
  expect(spent).toBeLessThanOrEqual(520);
});

test("greedy zones leave room at a peer for the next", () => {
  const link = new Link();
  const shares = ["a", "b", "c"].map((zone) => {
    let share = 0;
    for (; hasRoom(link, zone, 1024); link.inFlight++) link.inFlightByZone.set(zone, ++share);
    return share;
  });
  expect(shares).toEqual([512, 256, 128]);
});
