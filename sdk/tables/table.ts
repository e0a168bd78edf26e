import Papa from "papaparse";
import { PolicyError } from "../../core/policy.ts";

/** A file that cannot be used. The message names the row, counted as a spreadsheet does, and the cause. */
export class TableError extends Error {
  override readonly name = "TableError";

  constructor(cause: string, row?: Row) {
    super(row ? `Row ${row.number}: ${cause}` : cause);
  }
}

export interface Row {
  number: number;
  cells: string[];
}

export interface Table {
  delimiter: string;
  /** From the first row that was recognised, without the blank ones. */
  rows: [Row, ...Row[]];
}

export const MAX_TABLE_BYTES = 1_000_000;
const MAX_TITLE_ROWS = 50;
const DELIMITERS = [",", ";", "\t", "|"];

/** Finds the delimiter and the row with which the table starts, so that a title above it does no harm. */
export function findTable(text: string, startsTable: (cells: string[]) => boolean): Table | undefined {
  if (text.length > MAX_TABLE_BYTES) throw new TableError("The file is larger than 1 MB.");
  if (text.includes("\0")) throw new TableError("The file is not UTF-8 text. Save it as CSV UTF-8.");
  const lines = text.replace(/\r\n?/g, "\n");
  for (const delimiter of DELIMITERS) {
    const options = { delimiter, newline: "\n" } as const;
    const top = Papa.parse<string[]>(lines, { ...options, preview: MAX_TITLE_ROWS }).data;
    const start = top.findIndex((cells) => startsTable(cells.map(tidy)));
    if (start < 0) continue;
    const rows: Row[] = [];
    let number = 0;
    // Row by row, because a spreadsheet can save a million blank ones.
    Papa.parse<string[]>(lines, {
      ...options,
      step({ data, errors }) {
        const row = { number: ++number, cells: data.map(tidy) };
        if (errors[0]) throw new TableError("a quotation mark is misplaced or never closed.", row);
        if (number > start && row.cells.some((cell) => cell !== "")) rows.push(row);
      },
    });
    const garbled = rows.find(({ cells }) => cells.some((cell) => cell.includes("\uFFFD")));
    if (garbled) throw new TableError("this row is not UTF-8 text. Save the file as CSV UTF-8.", garbled);
    return { delimiter, rows: rows as Table["rows"] };
  }
  return undefined;
}

/** A heading in lower case, with anything between its words as one space. */
export function heading(cell: string): string {
  return cell
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}

/** A cell with no heading above it means that a stray delimiter has shifted the row. */
export function checkWidth(row: Row, headings: string[]): void {
  const stray = row.cells.findIndex((cell, column) => cell !== "" && !headings[column]);
  if (stray >= 0) {
    const advice = "Name the column, or put quotes around a cell that contains the delimiter.";
    throw new TableError(`${shown(row.cells[stray])} is in column ${stray + 1}, which has no heading. ${advice}`, row);
  }
}

/** Runs a check from the policy language, and blames the row for its refusal. */
export function inRow<T>(row: Row, check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof PolicyError ? new TableError(error.message, row) : error;
  }
}

/** A cell, made safe and short for a message. */
export function shown(cell = ""): string {
  return JSON.stringify(cell.slice(0, 40).replace(/\p{C}/gu, "?"));
}

function tidy(cell: string): string {
  if (cell === "") return cell;
  return cell
    .normalize("NFKC")
    .replace(/[\u200B\u200E\u200F\u2060\uFEFF]/g, "")
    .replace(/[^\S\n]+/g, " ")
    .trim()
    .replace(/^"([^"]*)"$/, "$1");
}
