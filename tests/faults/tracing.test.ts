import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { hasGo } from "../abe/circl.ts";
import { EU_BUT_FRANCE, freePort, signAt, until, upload } from "../edge/client.ts";
import { startFleet } from "../support/fleet.ts";

const FIRST_BUILD_MS = 600_000;

async function startCollector() {
  const binary = resolve(import.meta.dirname, "../../build/collector");
  await promisify(execFile)("go", ["build", "-buildvcs=false", "-o", binary, "."], {
    cwd: join(import.meta.dirname, "collector"),
  });
  const address = `127.0.0.1:${await freePort()}`;
  const collector = spawn(binary, [address]);
  onTestFinished(() => void collector.kill());
  const spans: Record<string, string>[] = [];
  createInterface(collector.stdout).on("line", (line) => spans.push(JSON.parse(line)));
  expect(String(await once(collector.stderr, "data"))).toContain("listening");
  return { url: `http://${address}`, spans };
}

test.runIf(hasGo() || process.env.CI)(
  "the OpenTelemetry Collector's receiver gets one connected trace for a forwarded request (needs Go)",
  async () => {
    const collector = await startCollector();
    const fleet = await startFleet({
      colos: ["FRA", "NRT"],
      separate: true,
      minHolders: 1,
      vars: { OTLP_ENDPOINT: collector.url },
    });
    onTestFinished(fleet.stop);
    const key = await upload(fleet, EU_BUT_FRANCE);
    const [unsampled, trace, caller] = [16, 16, 8].map((length) => randomBytes(length).toString("hex"));

    await signAt(fleet.urls.NRT, fleet.signToken, key, { traceparent: `00-${unsampled}-${caller}-00` });
    const signed = await signAt(fleet.urls.NRT, fleet.signToken, key, { traceparent: `00-${trace}-${caller}-01` });
    expect(signed.headers["server-timing"]).toMatch(/^forward;dur=\d+;desc=FRA, total;dur=\d+;desc=forwarded$/);

    await until(() => collector.spans.length >= 3);
    const childOf = (parent?: string) => collector.spans.find((span) => span.parent === parent);
    const entry = childOf(caller);
    const hop = childOf(entry?.id);
    expect([entry, hop, childOf(hop?.id)]).toMatchObject([
      { trace, colo: "NRT", name: "sign", kind: "Server" },
      { trace, colo: "NRT", name: "forward", kind: "Client" },
      { trace, colo: "FRA", name: "serve forward", kind: "Server" },
    ]);
    expect(collector.spans).toHaveLength(3);
  },
  FIRST_BUILD_MS,
);
