import { expect, test } from "vitest";
import { randomBytes, sha256Hex } from "../../core/encoding.ts";
import { Signer, Verifier } from "../../core/signed.ts";
import { type Checkpoint, verifyLog } from "./chain.ts";

const signer = new Signer(randomBytes(32));

function logOf(actions: string[], by = signer) {
  const log: string[] = [];
  for (const action of actions) {
    const previous = log.length > 0 ? sha256Hex(log.at(-1) ?? "") : "";
    const common = { version: 1, time: "2027-01-01T00:00:00Z", actor: "control", owner: null, details: {} };
    log.push(by.sign("audit", { ...common, number: log.length + 1, action, previous }));
  }
  return log;
}

const verify = (log: string[], checkpoint?: Checkpoint) =>
  verifyLog(
    new Verifier(signer.publicKey),
    log.map((signed, index): [string, number] => [signed, index + 1]),
    checkpoint,
  );

const log = logOf(["add", "revoke", "rotate", "delete"]);
const fork = logOf(["add", "drain", "rotate", "delete"]);

test("a log verifies, also against its own earlier checkpoint", async () => {
  expect((await verify(log, await verify(log.slice(0, 2)))).last.number).toBe(4);
});

test.each([
  ["an edited entry", log.map((line) => line.replace("revoke", "review")), "line 2 does not bear"],
  ["a removed entry", log.toSpliced(1, 1), "line 2 is entry 3"],
  ["a removed start", log.slice(1), "line 1 is entry 2"],
  ["a repeated entry", log.toSpliced(1, 0, log[0] ?? ""), "line 2 is entry 1"],
  ["an entry from another history", log.with(1, fork[1] ?? ""), "entry 3 does not follow"],
  ["another key's log", logOf(["add"], new Signer(randomBytes(32))), "the key is wrong"],
  ["an empty log", [], "no entries"],
])("%s is detected", async (_, tampered, message) => {
  await expect(verify(tampered)).rejects.toThrow(message);
});

test("a checkpoint detects a cut tail, and a history that control signed afresh", async () => {
  const checkpoint = await verify(log);
  await expect(verify(log.slice(0, 3), checkpoint)).rejects.toThrow("its tail was cut");
  await expect(verify(fork, checkpoint)).rejects.toThrow("differs from the checkpoint");
});
