import { readFileSync } from "node:fs";
import { initSync } from "../../build/wasm/geokey.js";

initSync({ module: readFileSync(new URL("../../build/wasm/geokey_bg.wasm", import.meta.url)) });

export * from "../../build/wasm/geokey.js";
