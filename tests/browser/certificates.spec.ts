import { readFile } from "node:fs/promises";
import type { Page, Request } from "@playwright/test";
import { type PrivateKey, readKeyFiles } from "../../sdk/keyfiles/index.ts";
import { uploadCertificate } from "../../sdk/upload.ts";
import { placesWith, tracesOf } from "../e2e/key-search.ts";
import { EU_BUT_FRANCE, newCertificate, upload } from "../edge/client.ts";
import { openssl } from "../support/openssl.ts";
import { expect, expectAccessible, test } from "./fixtures.ts";
import { areaInColour, button, chooseFile, fact, row, STRONG_ARC_AREA, writePolicy } from "./views.ts";

/** Where the secrets turn up among all that the page has sent, stored or shown. */
async function leaks(page: Page, requests: Request[], secrets: (Buffer | string)[]) {
  const places = new Map<string, Buffer>();
  for (const [index, request] of requests.entries()) {
    const head = Buffer.from(request.url() + JSON.stringify(request.headers()));
    places.set(`${index} ${request.url()}`, Buffer.concat([head, request.postDataBuffer() ?? Buffer.alloc(0)]));
  }
  places.set(
    "storage",
    Buffer.from(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie]))),
  );
  places.set("page", Buffer.from(await page.content()));
  return placesWith(secrets, places);
}

async function confirmUpload(page: Page) {
  await button(page, "Review and upload").click();
  await button(page, "Seal and upload").click();
  await expect(fact(page, "Status")).toHaveText("active");
}

test("uploads, signs through a holder and deletes, and no request carries the key", async ({
  page,
  open,
  ca,
  fleet,
  requests,
}) => {
  const issued = ca.issue(["shop.example.com", "www.shop.example.com"], { keyType: "rsa" });
  await open(`/?policy=${EU_BUT_FRANCE}`);
  await page.getByRole("link", { name: "Upload with this policy" }).click();
  await page.getByLabel("Drop or choose files").setInputFiles([issued.keyFile, issued.chainFile]);
  await expect(fact(page, "Private key")).toHaveText("RSA-2048, and it matches the certificate");
  await expect(fact(page, "Key id")).toHaveText(issued.keyId);
  await expectAccessible(page);
  expect(await leaks(page, requests, tracesOf(issued.key))).toEqual([]);
  await confirmUpload(page);
  expect(await fleet.admin.getKey({ zone: fleet.zoneId, key_id: issued.keyId })).toMatchObject({
    arrived_sealed: true,
    policy: EU_BUT_FRANCE,
  });

  await page.getByLabel("Ask at").selectOption("NRT");
  await button(page, "Sign a test message").click();
  await expect(page.getByRole("status").filter({ hasText: "Signature verified" })).toContainText(
    /NRT forwarded it to (AMS|FRA|WAW)/,
  );
  await expect.poll(() => areaInColour(page, "accent")).toBeGreaterThan(STRONG_ARC_AREA);

  await button(page, "Delete").click();
  await button(page, "Delete certificate").click();
  await button(page, "Done").click();
  await expect(page.getByRole("heading", { name: "Certificates" })).toBeVisible();
  expect((await fleet.admin.listCertificates({ zone: fleet.zoneId, host: "shop.example.com" })).items).toEqual([]);

  expect(await leaks(page, requests, tracesOf(issued.key))).toEqual([]);
  // The search does see request bodies: it finds the certificate.
  expect(await leaks(page, requests, [issued.certificate.split("\n")[1] as string])).toEqual([
    expect.stringMatching(/certificates$/),
  ]);
});

test("asks for a PKCS#12 file's password, and for a policy", async ({ page, open, ca, requests }) => {
  const issued = ca.issue(["pfx.example.com"]);
  const password = "correct horse";
  await open("/certificates/upload");
  await chooseFile(
    page,
    "site.pfx",
    openssl(["pkcs12", "-export", "-in", issued.chainFile, "-inkey", issued.keyFile, "-passout", `pass:${password}`]),
  );
  await page.getByLabel("Password").fill("wrong");
  await button(page, "Unlock").click();
  await expect(page.getByRole("alert")).toContainText(/wrong|does not/);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
  await expect(fact(page, "Hostnames")).toHaveText("pfx.example.com");

  await expect(button(page, "Review and upload")).toBeDisabled();
  await button(page, "Everywhere").click();
  await confirmUpload(page);
  await expect(fact(page, "Policy")).toHaveText("Everywhere");
  expect(await leaks(page, requests, [password, ...tracesOf(issued.key)])).toEqual([]);
});

test("refuses a pasted key that does not match, and shows a certificate's names as text", async ({
  page,
  open,
  ca,
}) => {
  const markup = "<img src=x onerror=alert(1)>";
  const issuer = ca.certify(
    `/O=${markup}/CN=${markup}`,
    ["basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign"],
    { issuer: ca.root },
  );
  const issued = ca.issue(["pasted.example.com"], { issuer, days: 5 });
  const paste = (text: string) => page.getByLabel("Paste PEM text").fill(text);
  await open("/certificates/upload?policy=region: EU");
  await paste(issued.chain);
  await expect(button(page, "Review and upload")).toHaveAccessibleDescription("Add the private key first.");
  await paste(ca.issue(["other.example.com"]).key);
  await expect(page.getByRole("alert")).toContainText("does not match");
  await button(page, "Remove pasted text 2").click();
  await paste(issued.key);
  await confirmUpload(page);

  await page.getByRole("link", { name: "Certificates" }).click();
  await expect(row(page, "pasted.example.com")).toContainText(markup);
  await expect(row(page, "pasted.example.com")).toContainText("Expires in 5 days");
});

test("a second certificate for a stored key needs no key file, and keeps the key's policy", async ({
  page,
  open,
  ca,
  fleet,
}) => {
  const first = ca.issue(["first.example.com"]);
  const files = await readKeyFiles([{ name: "first.pem", content: first.key + first.chain }]);
  await uploadCertificate(fleet.admin, {
    zone: fleet.zoneId,
    policy: EU_BUT_FRANCE,
    chain: files.chain,
    key: files.key as PrivateKey,
  });
  await open("/certificates/upload?policy-everywhere=yes");
  await chooseFile(page, "second.pem", ca.issue(["second.example.com"], { keyFile: first.keyFile }).chain);
  await expect(button(page, "Review and upload")).toHaveAccessibleDescription("The key already has another policy.");
  await button(page, "Use its policy").click();
  await button(page, "Review and upload").click();
  await button(page, "Upload").click();
  await expect(page.getByRole("heading", { name: "second.example.com" })).toBeVisible();
  await expect(fact(page, "Policy")).toHaveText(EU_BUT_FRANCE);
});

test("changes a policy after a preview, then renews under it", async ({ page, open, ca, fleet, requests }) => {
  const { zone, certificate } = await upload(fleet, "region: EU");
  const stored = () => fleet.admin.getCertificate({ zone, id: certificate.id });
  await open(`/certificates/${zone}/${certificate.id}`);
  await page.getByRole("link", { name: "Change policy" }).click();
  await writePolicy(page, EU_BUT_FRANCE);
  await expect(fact(page, "Lose the key")).toHaveText("CDG");
  await button(page, "Review the change").click();
  await expect(page.getByRole("dialog")).toContainText(/could already have opened the key\s*CDG/);
  expect((await stored()).policy).toBe("region: EU");
  await button(page, "Change policy").click();
  await button(page, "Done").click();

  const renewal = ca.issue(certificate.hosts);
  await button(page, "Renew").click();
  await chooseFile(page, "renewal.pem", renewal.key + renewal.chain);
  await expect(page.getByText("it matches the certificate")).toBeVisible();
  await button(page, "Preview").click();
  await button(page.getByRole("dialog"), "Renew").click();
  await expect(page.getByText("Renewed and active")).toBeVisible();
  expect(await stored()).toMatchObject({ key_id: renewal.keyId, policy: EU_BUT_FRANCE });
  expect(await leaks(page, requests, tracesOf(renewal.key))).toEqual([]);
});

test("pages and searches a zone's certificates", async ({ page, open, fleet }) => {
  const { id: zone } = await fleet.admin.createZone({ name: "many" });
  for (let index = 1; index <= 27; index++) {
    await uploadCertificate(fleet.admin, {
      zone,
      policy: null,
      ...(await newCertificate(`site-${index}.example.org`)),
    });
  }
  const sites = page.getByRole("link", { name: /^site-/ });
  await open(`/certificates?zone=${zone}`);
  await expect(sites).toHaveCount(25);
  await button(page, "Next").click();
  await expect(sites).toHaveText(["site-2.example.org", "site-1.example.org"]);
  await page.getByRole("searchbox").pressSequentially("site-27");
  await expect(sites).toHaveText(["site-27.example.org"]);
  await page.getByRole("searchbox").fill("%");
  await expect(page.getByText("No hostname matches")).toBeVisible();
});

test("a long custody report says that it is cut short, and is whole when saved or printed", async ({
  page,
  open,
  fleet,
}) => {
  const { id: zone } = await fleet.admin.createZone({ name: "long" });
  await Promise.all(
    Array.from({ length: 101 }, async (_, index) =>
      uploadCertificate(fleet.admin, { zone, policy: null, ...(await newCertificate(`long-${index}.example.org`)) }),
    ),
  );
  await open(`/audit/report?zone=${zone}`);
  await expect(fact(page, "Covers")).toContainText("Only the first 100 keys");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download JSON").click()]);
  expect(JSON.parse(await readFile(await download.path(), "utf8")).keys).toHaveLength(101);

  const printed = await page.evaluateHandle(() => {
    const { promise, resolve } = Promise.withResolvers<number>();
    window.print = () => resolve(document.querySelectorAll("article").length);
    return { promise };
  });
  await button(page, "Print").click();
  expect(await printed.evaluate(({ promise }) => promise)).toBe(101);
  await expect(fact(page, "Covers")).toHaveText("Every key, deleted ones included");
});
