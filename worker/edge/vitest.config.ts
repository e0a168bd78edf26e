import { cloudflareTest } from "@cloudflare/vitest-plugin";
import { defineProject } from "vitest/config";
import { newEnrolmentToken } from "../../core/enrolment.ts";
import { Signer } from "../../core/signed.ts";
import { CONTROL_SEED, CONTROL_URL } from "./testing/settings.ts";

export default defineProject({
  plugins: [
    cloudflareTest({
      main: "./index.ts",
      miniflare: {
        compatibilityDate: "2026-12-08",
        modulesRules: [{ type: "CompiledWasm", include: ["**/*.wasm"] }],
        kvNamespaces: ["RECORDS"],
        durableObjects: { FOLLOWER: { className: "Follower", useSQLite: true } },
        bindings: {
          CONTROL_URL,
          ENROLMENT_TOKEN: newEnrolmentToken({ colo: "FRA", signingKey: new Signer(CONTROL_SEED).publicKey }),
          COLO_SECRET: Buffer.alloc(32, 2).toString("base64"),
          PEER_LIMIT: "16",
        },
      },
    }),
  ],
  test: { name: "edge", testTimeout: 60_000, hookTimeout: 60_000 },
});
