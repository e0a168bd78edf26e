import { join } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { chromiumPath } from "../browser/chromium.ts";
import { KEY_TYPES, TestCa } from "../support/openssl.ts";
import { convertKey, derOf, PASSOUT, PASSWORD, pkcs12 } from "./samples.ts";

const ca = new TestCa();
afterAll(() => ca.remove());

test("Chromium reads every key type and cipher", async () => {
  const entryPoints = [join(import.meta.dirname, "../../sdk/keyfiles/index.ts")];
  const { outputFiles } = await build({ entryPoints, bundle: true, globalName: "keyfiles", write: false });
  const browser = await chromium.launch({
    executablePath: chromiumPath(),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND"],
  });
  try {
    const page = await browser.newPage();
    // WebCrypto needs a secure context, which a file is.
    await page.goto(`file://${ca.write(`<meta charset=utf-8><script>${outputFiles[0].text}</script>`, "page.html")}`);
    for (const keyType of KEY_TYPES) {
      const site = ca.issue(["example.com"], { keyType });
      const forms = [
        pkcs12(ca, site, ...PASSOUT),
        pkcs12(ca, site, "-legacy", ...PASSOUT),
        pkcs12(ca, site, "-passout", "pass:"),
        Buffer.from(site.chain + convertKey(site, "pkey", "-aes192", ...PASSOUT)),
      ];
      for (const [index, form] of forms.entries()) {
        const pkcs8 = await page.evaluate(
          async ({ content, password }) =>
            (await globalThis.keyfiles.readKeyFiles([{ name: "file", content }], { password })).key.pkcs8,
          { content: new Uint8Array(form), password: index === 2 ? undefined : PASSWORD },
        );
        expect(Buffer.from(pkcs8)).toEqual(derOf(site.key));
      }
    }
  } finally {
    await browser.close();
  }
});
