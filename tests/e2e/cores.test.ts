import { execFileSync } from "node:child_process";
import { afterAll, expect, test } from "vitest";
import { geokeyJson, Scratch } from "../cli/run.ts";
import { askToSign, metricsOf } from "../edge/client.ts";
import { startFleet } from "../support/fleet.ts";
import { TestCa } from "../support/openssl.ts";
import { eventually } from "../support/waiting.ts";
import { joinColo } from "./hosting.ts";

const scratch = new Scratch();
const ca = new TestCa();
afterAll(async () => {
  await scratch.remove();
  ca.remove();
});

test("with --workers 2 the second process signs, forwards, is counted, and hears of a deletion", async () => {
  const fleet = scratch.own(await startFleet({ colos: ["NRT"], minHolders: 1 }));
  const { env } = fleet;
  const colo = await joinColo(scratch, "FRA", env, ["--workers", "2"]);
  const upload = (policy: string) => {
    const { chainFile, keyFile } = ca.issue([`${policy.slice(-2).toLowerCase()}.example`]);
    return geokeyJson(["cert", "upload", chainFile, keyFile, "--policy", policy], { env });
  };
  const [held, far] = [await upload("country: DE"), await upload("country: JP")];

  // Only the first process has a second socket, the launcher's own.
  const first = execFileSync("pgrep", ["-P", `${colo.child.pid}`, "-f", "socket-fd.*socket-fd"], { encoding: "utf8" });
  const whileFirstIsFrozen = async <Result>(attempt: () => Promise<Result>) => {
    process.kill(Number(first), "SIGSTOP");
    const answer = attempt();
    // By now the second process has taken the connection, and may need the first to answer it.
    await new Promise((resolve) => setTimeout(resolve, 300));
    process.kill(Number(first), "SIGCONT");
    return answer;
  };
  const sign = ({ key_id }: { key_id: string }) => whileFirstIsFrozen(() => askToSign(colo.url, fleet, { key_id }));
  await eventually(async () => expect((await sign(held)).body.signed_by).toBe("FRA"));
  await eventually(async () => expect((await sign(far)).body.signed_by).toBe("NRT"));
  await geokeyJson(["cert", "delete", held.id, "--yes"], { env });
  await eventually(async () => expect((await sign(held)).body.error?.code).toBe("unknown_key"));
  // A process passes its counts on while it has traffic.
  await eventually(async () => {
    await sign(far);
    const metrics = await metricsOf(colo.url, fleet.signToken);
    expect(metrics['geokey_signatures_total{path="local"}']).toBeGreaterThan(0);
  });
});
