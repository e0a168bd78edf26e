import { initSync } from "../../build/wasm/geokey.js";
import module from "../../build/wasm/geokey_bg.wasm";

initSync({ module });

export * from "../../build/wasm/geokey.js";
