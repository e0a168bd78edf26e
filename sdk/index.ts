// `geokey/sdk`: a typed client for control's API, and what sealing an upload needs.
export { PolicyError } from "../core/policy.ts";
export type { Input, Output, Zone } from "../schemas/api.ts";
export type { Certificate, Key } from "../schemas/certificates.ts";
export type { Estimate } from "../schemas/estimate.ts";
export type { Colo, ColoSpec } from "../schemas/fleet.ts";
export type { Status } from "../schemas/progress.ts";
export type { Token } from "../schemas/tokens.ts";
export { ApiError, type Client, type ClientOptions, createClient, paged } from "./client.ts";
export { compare, Estimator, estimate } from "./estimate/index.ts";
export { certificateRequest, generateKey, KeyFileError, readKeyFiles } from "./keyfiles/index.ts";
export { readFleetFile, readTrafficFile } from "./tables/index.ts";
export { renewCertificate, uploadCertificate, uploadKey } from "./upload.ts";
