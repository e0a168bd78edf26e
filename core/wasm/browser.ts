import init from "../../build/wasm/geokey.js";

await init({ module_or_path: new URL("../../build/wasm/geokey_bg.wasm", import.meta.url) });

export * from "../../build/wasm/geokey.js";
