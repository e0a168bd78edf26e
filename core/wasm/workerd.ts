import { initSync } from "../../build/wasm/geokey.js";
// @ts-expect-error The runtime imports a compiled module here, not the exports that the generated types describe.
import module from "../../build/wasm/geokey_bg.wasm";

initSync({ module });

export * from "../../build/wasm/geokey.js";
