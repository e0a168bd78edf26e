// Replays the requests of `cloudflare_custom_ssl` in version 5 of Cloudflare's Terraform provider.
import { isDeepStrictEqual } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Issued } from "../support/openssl.ts";
import { BUILD_TIMEOUT, fingerprint, proxyExecutable, underLoad, untilServed } from "../tls/probes.ts";
import { Site } from "../tls/site.ts";

type Attributes = Record<string, unknown>;

const USER_AGENT = "terraform-provider-cloudflare/5.0.0 terraform/1.10.0";
const DEFAULTS = { type: "legacy_custom", bundle_method: "ubiquitous" };
const CONFIGURABLE = ["certificate", "private_key", "policy", "geo_restrictions", "type", "bundle_method"];

let site: Site;
let token: string;

beforeAll(async () => {
  site = await Site.start(await proxyExecutable(), { colos: ["FRA", "CDG", "IAD"] });
  ({ token } = await site.fleet.admin.createToken({ role: "write", zone: site.fleet.zoneId }));
}, BUILD_TIMEOUT);
afterAll(() => site?.stop());

/** One resource block and its state. */
class CustomSsl {
  state: Attributes | undefined;

  /** Refreshes, then creates or updates. Returns the method of the write that the plan called for, if any. */
  async apply(block: Attributes) {
    const planned: Attributes = { ...DEFAULTS, ...block };
    if (this.state) {
      // A refresh copies the answer over the state, so any field that comes back altered becomes a change in the plan.
      const current = await this.#send("GET");
      this.state = current && { ...this.state, ...current };
    }
    if (!this.state) {
      const { id, priority } = await this.#send("POST", planned);
      expect(priority).toBe(0);
      this.state = { ...planned, id };
      return "POST";
    }
    // An update sends only what changed, and null for an attribute that left the block.
    const changed = CONFIGURABLE.filter((name) => !isDeepStrictEqual(planned[name], this.state[name]));
    if (changed.length === 0) return undefined;
    const { id } = await this.#send("PATCH", Object.fromEntries(changed.map((name) => [name, planned[name] ?? null])));
    expect(id).toBe(this.state.id);
    this.state = { ...planned, id };
    return "PATCH";
  }

  destroy() {
    return this.#send("DELETE");
  }

  /** Where the key may be, by geokey's own API. */
  async policy() {
    const { admin, zoneId: zone } = site.fleet;
    const { key_id } = await admin.getCertificate({ zone, id: this.state.id as string });
    return (await admin.getKey({ zone, key_id })).policy;
  }

  async #send(method: string, body?: Attributes) {
    const path = `/client/v4/zones/${site.fleet.zoneId}/custom_certificates${this.state ? `/${this.state.id}` : ""}`;
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", "user-agent": USER_AGENT };
    const response = await fetch(site.fleet.api + path, { method, headers, body: body && JSON.stringify(body) });
    const { errors, result } = await response.json();
    if (method === "GET" && response.status === 404) return undefined;
    expect({ status: response.status, errors }).toEqual({ status: 200, errors: [] });
    return result;
  }
}

function files({ chain, key }: Issued) {
  return { certificate: chain, private_key: key };
}

test("the provider accepts the form of a token", () => {
  expect(token).toMatch(/^[0-9A-Za-z_-]{40,80}$/);
});

test.each([
  {},
  { policy: "(region: eu)  OR (country: US)" },
  { geo_restrictions: { label: "us" }, bundle_method: "force", type: "sni_custom" },
  { geo_restrictions: {} },
])("applying %j twice changes nothing", async (choices) => {
  const resource = new CustomSsl();
  const block = { ...files(site.ca.issue(["twice.test"])), ...choices };
  expect(await resource.apply(block)).toBe("POST");
  expect(await resource.apply(block)).toBeUndefined();
  await resource.destroy();
  expect(await resource.apply(block)).toBe("POST");
});

test("changes the policy in place, without the private key", async () => {
  const resource = new CustomSsl();
  const pair = files(site.ca.issue(["moving.test"]));
  await resource.apply({ ...pair, policy: "region: EU" });
  const steps = [
    [{ policy: "country: DE" }, "country: DE"],
    [{ geo_restrictions: { label: "us" } }, "country: US"],
    [{ policy: "region: EU", bundle_method: "optimal" }, "region: EU"],
  ] as const;
  for (const [choices, policy] of steps) {
    expect(await resource.apply({ ...pair, ...choices })).toBe("PATCH");
    expect(await resource.policy()).toBe(policy);
    expect(await resource.apply({ ...pair, ...choices })).toBeUndefined();
  }
});

test("renewals, with the same key and with a new one, keep the id and the policy and have no gap", async () => {
  const resource = new CustomSsl();
  const policy = "country: DE";
  const first = site.ca.issue(["renewed.test"]);
  const renewals = [site.ca.issue(["renewed.test"], { keyFile: first.keyFile }), site.ca.issue(["renewed.test"])];
  await resource.apply({ ...files(first), policy });
  const proxy = await site.terminator();
  await untilServed(site, proxy, "renewed.test", first);

  const served = await underLoad(site, proxy, "renewed.test", async () => {
    for (const renewal of renewals) {
      expect(await resource.apply({ ...files(renewal), policy })).toBe("PATCH");
      await untilServed(site, proxy, "renewed.test", renewal);
    }
  });
  expect(served).toContain(fingerprint(renewals[1]));
  expect(await resource.policy()).toBe(policy);
});
