// On Cloudflare, control and the authority are one Worker with a service binding to itself.
export { Authority } from "../../worker/authority/index.ts";
export { Control, default } from "../../worker/control/index.ts";
