export const CONTROL_URL = "https://control.test";
export const CONTROL_SEED = new Uint8Array(32).fill(1);
