// `geokey/abe`: attribute-based encryption for any data, ready on import. See docs/abe.md.
export { AttributeKey, couldDecrypt, MasterKey, PublicKey, policyOf, setup } from "#wasm";
