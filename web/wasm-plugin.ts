// The browser reads policies and seals keys. Pairings and signing are two thirds of the WASM, so they are left out.
import { readFileSync } from "node:fs";
import binaryen from "binaryen";
import type { Plugin } from "vite";

const USED_EXPORTS = /^(policy[A-Z]\w+|sealTlsKey|memory|__(?!wbg_)\w+)$/;
const WASM_URL = /new URL\(["'][\w./]*geokey_bg\.wasm["'], import\.meta\.url\)/g;
const { Features } = binaryen;
/** What Rust's wasm32 target uses. With more allowed, Binaryen could write encodings that older browsers lack. */
const FEATURES =
  Features.MutableGlobals |
  Features.NontrappingFPToInt |
  Features.BulkMemory |
  Features.BulkMemoryOpt |
  Features.SignExt |
  Features.ReferenceTypes |
  Features.Multivalue |
  Features.SIMD128;

export function prunedWasm(): Plugin {
  let asset = "";
  return {
    name: "pruned-wasm",
    enforce: "pre",
    apply: "build",
    buildStart() {
      const source = prune(readFileSync(new URL("../build/wasm/geokey_bg.wasm", import.meta.url)));
      asset = this.emitFile({ type: "asset", name: "geokey.wasm", source });
    },
    transform: {
      filter: { code: "geokey_bg.wasm" },
      handler: (code) => ({ code: code.replace(WASM_URL, `import.meta.ROLLUP_FILE_URL_${asset}`), map: null }),
    },
  };
}

function prune(whole: Uint8Array): Uint8Array {
  const module = binaryen.readBinary(whole);
  module.setFeatures(FEATURES);
  for (const { name } of WebAssembly.Module.exports(new WebAssembly.Module(whole as Uint8Array<ArrayBuffer>))) {
    if (!USED_EXPORTS.test(name)) module.removeExport(name);
  }
  module.runPasses(["remove-unused-module-elements"]);
  if (!module.validate()) throw new Error("the pruned WASM is not valid");
  return module.emitBinary();
}
