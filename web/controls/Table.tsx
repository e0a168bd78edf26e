import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Button } from "./Button.tsx";
import { Loaded } from "./Loaded.tsx";

const PAGE_SIZE = 25;

export interface Column<Row> {
  name: string;
  cell(row: Row): ReactNode;
  kind?: "number" | "actions";
  /** Makes the heading a button that sorts by this value. */
  sortBy?(row: Row): number | string;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rowKey(row: Row): string | number;
  empty?: ReactNode;
}

/** Rows that are all at hand, sorted and paged here. */
export function Table<Row>(props: TableProps<Row> & { rows: Row[]; pageSize?: number }): ReactNode {
  const { columns, pageSize = PAGE_SIZE } = props;
  const [sort, setSort] = useState<{ name: string; direction: 1 | -1 }>();
  const [wantedPage, setPage] = useState(0);
  if (props.rows.length === 0) return props.empty;

  const sortBy = columns.find((column) => column.name === sort?.name)?.sortBy;
  const rows =
    sort && sortBy ? props.rows.toSorted((a, b) => sort.direction * compare(sortBy(a), sortBy(b))) : props.rows;
  const pages = Math.ceil(rows.length / pageSize);
  const page = Math.min(wantedPage, pages - 1);
  const heading = ({ name, kind, sortBy }: Column<Row>): ReactNode => {
    const direction = sort?.name === name ? sort.direction : undefined;
    return (
      <th key={name} scope="col" className={kind} aria-sort={direction && (direction > 0 ? "ascending" : "descending")}>
        {sortBy ? (
          <button type="button" onClick={() => setSort({ name, direction: direction === 1 ? -1 : 1 })}>
            {name}
          </button>
        ) : (
          <span className={kind === "actions" ? "unseen" : undefined}>{name}</span>
        )}
      </th>
    );
  };

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table has to scroll from the keyboard */}
      <div className="table" tabIndex={0}>
        <table aria-label={props.label}>
          <thead>
            <tr>{columns.map(heading)}</tr>
          </thead>
          <tbody>
            {rows.slice(page * pageSize, (page + 1) * pageSize).map((row) => (
              <tr key={props.rowKey(row)}>
                {columns.map((column) => (
                  <td key={column.name} className={column.kind} data-column={column.name}>
                    <div>{column.cell(row)}</div>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Pager page={page} of={pages} hasNext={page < pages - 1} onChange={setPage} />
    </>
  );
}

/** Rows that control pages by cursor. A new `source` starts again from the first page. */
export function PagedTable<Row>(
  props: TableProps<Row> & {
    source: unknown[];
    /** False if loading takes many requests. */
    polled?: boolean;
    load(page: { cursor: string | undefined; limit: number }): Promise<{ items: Row[]; cursor: string | null }>;
  },
): ReactNode {
  const source = JSON.stringify(props.source);
  const [trail, setTrail] = useState({ source, cursors: [] as string[] });
  const cursors = trail.source === source ? trail.cursors : [];
  const query = useQuery({
    queryKey: [source, cursors.at(-1)],
    queryFn: () => props.load({ cursor: cursors.at(-1), limit: PAGE_SIZE }),
    placeholderData: keepPreviousData,
    refetchInterval: props.polled === false ? false : 5000,
  });
  const turn = (page: number, next: string | null): void => {
    if (!query.isPlaceholderData) setTrail({ source, cursors: (next ? [...cursors, next] : cursors).slice(0, page) });
  };
  return (
    <Loaded query={query}>
      {({ items, cursor }) => (
        <>
          <Table {...props} rows={items} />
          <Pager page={cursors.length} hasNext={cursor !== null} onChange={(page) => turn(page, cursor)} />
        </>
      )}
    </Loaded>
  );
}

function Pager(props: { page: number; of?: number; hasNext: boolean; onChange(page: number): void }): ReactNode {
  const { page, of, hasNext, onChange } = props;
  if (page === 0 && !hasNext) return null;
  return (
    <div className="row end">
      <span className="muted">
        Page {page + 1}
        {of && ` of ${of}`}
      </span>
      <Button blockedBy={page === 0 ? "This is the first page." : undefined} onClick={() => onChange(page - 1)}>
        Previous
      </Button>
      <Button blockedBy={hasNext ? undefined : "This is the last page."} onClick={() => onChange(page + 1)}>
        Next
      </Button>
    </div>
  );
}

function compare(a: number | string, b: number | string): number {
  return typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(String(b));
}
