export { readFleetFile } from "./fleet.ts";
export { MAX_TABLE_BYTES, TableError } from "./table.ts";
export { readTrafficFile } from "./traffic.ts";
