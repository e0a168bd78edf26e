import { normaliseCountry } from "../../core/policy.ts";
import type { Traffic } from "../../schemas/estimate.ts";
import { checkWidth, findTable, heading, inRow, type Row, shown, TableError } from "./table.ts";

const COUNTRY_HEADINGS = ["country", "country code", "code", "cc", "client country"];
const WEIGHT_HEADINGS = ["weight", "handshakes", "requests", "traffic", "share", "percent"];

type DecimalMark = "." | ",";

/** Digits with or without groups, as `1,234.5` and `1.234,5`; Indian grouping has pairs before the last three. */
const NUMBER_FORMS: Record<DecimalMark, RegExp> = {
  ".": /^(\d+|[1-9]\d{0,2}([, '’]\d{2,3})*[, '’]\d{3}|(?=\.))(\.\d+)?(e[-+]?\d+)?$/i,
  ",": /^(\d+|[1-9]\d{0,2}([. '’]\d{3})+|(?=,))(,\d+)?(e[-+]?\d+)?$/i,
};

/** Reads rows of a country code and a weight, with or without a header. Rows for one country add up. */
export function readTrafficFile(text: string): Traffic {
  const table = findTable(text, isHeader) ?? findTable(text.replace(/^ *(\w\w):? +(?=\d)/gm, "$1\t"), isBareRow);
  if (!table) throw new TableError("A traffic mix needs rows of a country code and a weight, such as `US,40`.");
  const [first, ...rest] = table.rows;
  const headings = isHeader(first.cells) ? first.cells.map((cell) => heading(cell) || cell) : ["country", "weight"];
  const [countryColumn, weightColumn] = findColumns(headings, first);
  const rows = (isHeader(first.cells) ? rest : table.rows).filter(
    (row) => !/^((grand )?total|sum):?$/i.test(row.cells[countryColumn] ?? ""),
  );
  for (const row of rows) checkWidth(row, headings);

  const weights = readWeights(rows, weightColumn, table.delimiter);
  const traffic: Traffic = {};
  for (const [index, row] of rows.entries()) {
    const country = inRow(row, () => normaliseCountry(row.cells[countryColumn] ?? ""));
    traffic[country] = (traffic[country] ?? 0) + (weights[index] as number);
    if (traffic[country] === Infinity) throw new TableError(`the weights of ${country} are too large to add.`, row);
  }
  if (!weights.some((weight) => weight > 0)) throw new TableError("No country has a weight above 0.");
  return traffic;
}

function isHeader(cells: string[]): boolean {
  return cells.filter(Boolean).length > 1 && cells.some((cell) => COUNTRY_HEADINGS.includes(heading(cell)));
}

/** A code or a number will do, so that a first row with one fault is refused and not skipped as a title. */
function isBareRow([name = "", weight]: string[]): boolean {
  if (weight === undefined) return false;
  return /^\w\w$/.test(name) || (/^\p{L}[^\d;|]*$/u.test(name) && /^[-.,]?\d/.test(weight));
}

function findColumns(headings: string[], header: Row): [country: number, weight: number] {
  const country = Math.max(...COUNTRY_HEADINGS.map((name) => headings.indexOf(name)));
  const others = headings.filter((name) => name !== "" && !COUNTRY_HEADINGS.includes(name));
  const weight = others.length === 1 ? others[0] : WEIGHT_HEADINGS.find((name) => others.includes(name));
  if (!weight) throw new TableError("it is not clear which column has the weights. Name it `weight`.", header);
  return [country, headings.indexOf(weight)];
}

/** Takes the decimal mark from the whole column, and stops where two readings would give different mixes. */
function readWeights(rows: Row[], column: number, delimiter: string): number[] {
  const cells = rows.map((row) => row.cells[column] ?? "");
  const refuse = (index: number, cause: string): TableError =>
    new TableError(`the weight ${shown(cells[index])} ${cause}.`, rows[index]);
  const [byPoint, byComma] = [cells.map((cell) => toNumber(cell, ".")), cells.map((cell) => toNumber(cell, ","))];

  const unreadable = cells.findIndex((_, index) => Number.isNaN(byPoint[index]) && Number.isNaN(byComma[index]));
  if (unreadable >= 0) throw refuse(unreadable, "is not a number from 0 up");
  const bare = cells.findIndex((cell, index) => !cell.endsWith("%") && byPoint[index] !== 0);
  if (bare >= 0 && cells.some((cell) => cell.endsWith("%"))) throw refuse(bare, "has no %, though other rows do");

  const [notPoint, notComma] = [byPoint.findIndex(Number.isNaN), byComma.findIndex(Number.isNaN)];
  if (notPoint >= 0 && notComma >= 0) throw refuse(Math.max(notPoint, notComma), "has another decimal mark than above");
  if (notPoint >= 0 || notComma >= 0) return notPoint >= 0 ? byComma : byPoint;

  const doubtful = cells.findIndex((_, index) => byPoint[index] !== byComma[index]);
  const isPlainCsv = delimiter === "," && !cells.some((cell) => cell.includes(","));
  if (doubtful < 0 || isPlainCsv) return byPoint;
  throw refuse(doubtful, `could be ${byPoint[doubtful]} or ${byComma[doubtful]}. Save it with no thousands separator`);
}

function toNumber(cell: string, mark: DecimalMark): number {
  const digits = cell.replace(/^['+]| ?%$/g, "");
  if (digits.length > 64 || !NUMBER_FORMS[mark].test(digits)) return Number.NaN;
  const value = Number(digits.replace(mark === "." ? /[, '’]/g : /[. '’]/g, "").replace(",", "."));
  return Number.isFinite(value) ? value : Number.NaN;
}
