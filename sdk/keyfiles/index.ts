export type { Chain } from "./chain.ts";
export type { InputFile } from "./contents.ts";
export { KeyFileError, type KeyFileErrorCode } from "./error.ts";
export { certificateRequest, generateKey, selfSignedCertificate } from "./generate.ts";
export { KEY_FILE_LIMITS } from "./limits.ts";
export { toPem } from "./pem.ts";
export type { PrivateKey } from "./private-key.ts";
export { describePublicKey, type KeyDescription } from "./public-key.ts";
export { type KeyFiles, type ReadOptions, readKeyFiles } from "./read.ts";
