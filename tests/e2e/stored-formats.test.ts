// Every later version must open what earlier ones stored. make-fixture.ts makes the archives.

import { execFileSync } from "node:child_process";
import { verify } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../cli/launcher/sites.ts";
import { geokeyJson, Scratch } from "../cli/run.ts";
import { askToSign, freePort } from "../edge/client.ts";
import { eventually } from "../support/waiting.ts";
import { joinColo } from "./hosting.ts";

describe.each(readdirSync(packagePath("tests/fixtures")).filter((name) => name.endsWith(".tar.gz")))(
  "%s",
  (archive) => {
    async function unpack() {
      const scratch = new Scratch();
      onTestFinished(() => scratch.remove());
      execFileSync("tar", ["-xzf", packagePath(`tests/fixtures/${archive}`), "-C", scratch.folder]);
      const about = JSON.parse(readFileSync(scratch.path("about.json"), "utf8"));
      const listen = `127.0.0.1:${await freePort()}`;
      return {
        scratch,
        env: { GEOKEY_API: `http://${listen}`, GEOKEY_TOKEN: about.adminToken },
        serveControl: (folder: string) =>
          scratch.serve(["control", "serve", "--state", scratch.path(folder), "--listen", listen]),
        async expectSignature(url: string) {
          const { body } = await askToSign(url, about, { key_id: about.keyId, message: btoa("stored") });
          expect(body).toHaveProperty("signature");
          expect(
            verify("sha256", Buffer.from("stored"), about.certificate, Buffer.from(body.signature, "base64")),
          ).toBe(true);
        },
      };
    }

    test("the colo's folder signs by itself, and control's folder rotates and admits a new holder", async () => {
      const { scratch, env, serveControl, expectSignature } = await unpack();
      const moved = ["--api", env.GEOKEY_API, "--listen", "127.0.0.1:0"];
      const { ready } = await scratch.serve(["colo", "serve", "--state", scratch.path("FRA"), ...moved]);
      await expectSignature(ready.url);

      await serveControl("control");
      await geokeyJson(["colo", "set", "FRA", "--url", ready.url], { env });
      await geokeyJson(["rotate"], { env });
      const joined = await joinColo(scratch, "AMS", env);
      await eventually(() => expectSignature(joined.url));
    });

    test("the backup restores, and a new colo signs with its key", async () => {
      const { scratch, env, serveControl, expectSignature } = await unpack();
      const state = ["--state", scratch.path("restored")];
      await geokeyJson(["restore", scratch.path("backup.age"), "--identity", scratch.path("backup.key"), ...state]);
      await geokeyJson(["control", "accept-gap", ...state, "--yes"]);
      await serveControl("restored");
      await geokeyJson(["status", "--wait"], { env });
      // Its address is of another day, and nothing must be forwarded there.
      await geokeyJson(["colo", "remove", "FRA", "--yes", "--no-wait"], { env });
      const joined = await joinColo(scratch, "AMS", env);
      await eventually(() => expectSignature(joined.url));
    });
  },
);
