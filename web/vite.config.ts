import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { atlas } from "./map/atlas-plugin.ts";
import { prunedWasm } from "./wasm-plugin.ts";

export default defineConfig({
  plugins: [react(), atlas(), prunedWasm()],
  // Control puts a fresh nonce in its place.
  html: { cspNonce: "__CSP_NONCE__" },
  build: {
    outDir: "../dist/console",
    emptyOutDir: true,
    target: "es2023",
    // The content security policy allows no fonts from data: URLs.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // Or the chunk with the schemas would run before shell/no-eval.ts.
    rolldownOptions: { output: { strictExecutionOrder: true } },
  },
});
