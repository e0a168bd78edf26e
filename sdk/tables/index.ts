export { readFleetFile } from "./fleet.ts";
export { TableError } from "./table.ts";
export { readTrafficFile } from "./traffic.ts";
