import { normaliseSite, Vocabulary } from "../../core/policy.ts";
import { ColoSpec, MAX_COLOS } from "../../schemas/fleet.ts";
import { checkWidth, findTable, heading, inRow, type Row, shown, TableError } from "./table.ts";

const REQUIRED = ["id", "city", "country", "lat", "lon"];
const FIELDS = [...REQUIRED, "url", "relay"];
const ALIASES = new Map([
  ["colo", "id"],
  ["colo id", "id"],
  ["country code", "country"],
  ["latitude", "lat"],
  ["longitude", "lon"],
  ["long", "lon"],
  ["lng", "lon"],
]);

/** Reads CSV with `id, city, country, lat, lon` and perhaps `url` and `relay`. Further columns are labels. */
export function readFleetFile(text: string): ColoSpec[] {
  const table = findTable(text, (cells) => cells.filter((cell) => REQUIRED.includes(columnName(cell))).length > 2);
  if (!table) throw new TableError(`A fleet file needs a header row with the columns ${REQUIRED.join(", ")}.`);
  const [header, ...rows] = table.rows;
  const columns = readHeader(header);
  if (rows.length === 0) throw new TableError("there are no colos below this header.", header);
  if (rows.length > MAX_COLOS) throw new TableError(`a fleet has at most ${MAX_COLOS} colos.`, rows[MAX_COLOS]);

  const rowsById = new Map<string, Row>();
  const colos = rows.map((row) => {
    const colo = readColo(row, columns);
    const earlier = rowsById.get(colo.id);
    if (earlier) throw new TableError(`the id ${colo.id} is already in row ${earlier.number}.`, row);
    rowsById.set(colo.id, row);
    return colo;
  });
  inRow(header, () => new Vocabulary(colos));
  return colos;
}

function columnName(cell: string): string {
  const name = ALIASES.get(heading(cell)) ?? heading(cell);
  return FIELDS.includes(name) ? name : cell.toLowerCase();
}

function readHeader(header: Row): string[] {
  const columns = header.cells.map(columnName);
  const missing = REQUIRED.filter((name) => !columns.includes(name));
  if (missing.length > 0) throw new TableError(`the header has no column ${missing.join(" or ")}.`, header);
  const seen = new Set<string>();
  for (const name of columns.filter(Boolean)) {
    if (seen.has(name)) throw new TableError(`the header has two columns for ${shown(name)}.`, header);
    seen.add(name);
  }
  return columns;
}

function readColo(row: Row, columns: string[]): ColoSpec {
  checkWidth(row, columns);
  const filled = row.cells.flatMap((cell, index) => (cell ? [[columns[index] as string, cell] as const] : []));
  const cells = new Map(filled);
  const empty = REQUIRED.find((name) => !cells.has(name));
  if (empty) throw new TableError(`${empty} is empty.`, row);
  const cell = (name: string): string => cells.get(name) ?? "";
  const site = {
    id: cell("id"),
    city: cell("city").replace(/\s+/g, " "),
    country: cell("country"),
    lat: readDegrees(row, "lat", cell("lat")),
    lon: readDegrees(row, "lon", cell("lon")),
    ...(cells.has("url") && { url: cell("url") }),
    relay: readRelay(row, cell("relay")),
    labels: Object.fromEntries(filled.filter(([name]) => !FIELDS.includes(name)).map(([name, text]) => [name, [text]])),
  };
  const checked = ColoSpec.safeParse(inRow(row, () => normaliseSite(site)));
  if (checked.success) return checked.data;
  const field = String(checked.error.issues[0]?.path.at(-1));
  throw new TableError(`${field} ${shown(cells.get(field))} is not valid: ${checked.error.issues[0]?.message}.`, row);
}

/** No coordinate reaches a thousand, so a comma can only be a decimal mark. */
function readDegrees(row: Row, name: "lat" | "lon", cell: string): number {
  const [limit, compass] = name === "lat" ? [90, "NS"] : [180, "EW"];
  const form = new RegExp(`^'?([-+−–]?) ?(\\d*[.,]?\\d+(?:E[-+]\\d+)?) ?°? ?([${compass}]?)$`);
  const [, sign = "", digits = "", side = ""] = form.exec(cell.slice(0, 64).toUpperCase()) ?? [];
  const degrees = Number.parseFloat(digits.replace(",", "."));
  if (!(degrees <= limit) || (sign && side)) {
    throw new TableError(`${name} ${shown(cell)} is not decimal degrees from -${limit} to ${limit}.`, row);
  }
  return /[-−–SW]/.test(sign + side) ? -degrees : degrees;
}

function readRelay(row: Row, cell: string): boolean {
  if (/^(true|yes|y|1)$/i.test(cell)) return true;
  if (/^(false|no|n|0|)$/i.test(cell)) return false;
  throw new TableError(`relay is yes or no, not ${shown(cell)}.`, row);
}
