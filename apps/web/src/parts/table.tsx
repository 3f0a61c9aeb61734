import { type CellValue, type DataColumn as Column, DataTable } from "@metafactor/components";
import { formatInteger } from "@metafactor/messages";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { LoadState } from "../api/use-load";
import type { PagedRows } from "../api/use-pages";
import { DownloadButton, saveTable } from "./download";
import { Card } from "./page";
import { EmptyState, LoadBoundary } from "./load-states";

export type { Column };

interface Props<Row> {
  title: string;
  /** The prefix of the downloaded file's name, which ends with `title`. */
  about?: string;
  note?: ComponentChildren;
  empty?: ComponentChildren;
  actions?: ComponentChildren;
  columns: Column<Row>[];
  rows: Row[] | LoadState<PagedRows<Row>>;
}

const INITIAL_ROW_COUNT = 15;

export function InteractiveTable<Row>({
  title,
  about = "",
  note,
  empty,
  actions,
  columns,
  rows,
}: Props<Row>) {
  const load = Array.isArray(rows) ? { value: { rows, first: null }, reload() {} } : rows;
  const pages: PagedRows<Row> | undefined = load.value;
  const [filter, setFilter] = useState("");
  const canFilter = pages && !pages.more && pages.rows.length > INITIAL_ROW_COUNT;

  async function download(): Promise<void> {
    const fields = columns.flatMap(({ heading, getValue, fields }) =>
      Object.entries(fields ?? { [heading.toLowerCase().replace(/\W+/g, "_")]: getValue }),
    );
    const allRows = (await pages!.more?.all()) ?? pages!.rows;
    const cells = allRows.map((row) => fields.map(([, value]) => value(row)));
    saveTable(
      `${about} ${title}`,
      fields.map(([name]) => name),
      cells,
    );
  }

  const controls = (
    <>
      {actions}
      {canFilter && (
        <input
          type="search"
          placeholder="Filter"
          aria-label={`Filter: ${title}`}
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      {Boolean(pages?.rows.length) && <DownloadButton label="TSV" of={title} run={download} />}
    </>
  );
  return (
    <Card title={title} note={note} actions={controls}>
      <LoadBoundary<PagedRows<Row>> load={load}>
        {(pages) =>
          pages.rows.length === 0 ? (
            <EmptyState>{empty ?? "There are none."}</EmptyState>
          ) : (
            <Rows
              title={title}
              columns={columns}
              pages={pages}
              filter={canFilter ? filter : ""}
              isCollapsed={Array.isArray(rows)}
            />
          )
        }
      </LoadBoundary>
    </Card>
  );
}

interface RowsProps<Row> extends Pick<Props<Row>, "title" | "columns"> {
  pages: PagedRows<Row>;
  filter: string;
  /** If true, only `INITIAL_ROW_COUNT` rows show at first. A paged list is limited by its page size. */
  isCollapsed: boolean;
}

function Rows<Row>({ title, columns, pages: { rows, more }, filter, isCollapsed }: RowsProps<Row>) {
  const [requestedOrder, setOrder] = useState<{ columnIndex: number; isAscending: boolean }>();
  const [maxRowCount, setMaxRowCount] = useState(isCollapsed ? INITIAL_ROW_COUNT : Infinity);
  // A partially loaded list is not sortable, since it would look as if all rows had been sorted.
  const order = more ? undefined : requestedOrder;

  const matchingRows = useMemo(() => {
    const text = filter.trim().toLowerCase();
    const isMatch = (row: Row) =>
      columns.some(
        ({ getValue, kind }) =>
          kind !== "number" &&
          String(getValue(row) ?? "")
            .toLowerCase()
            .includes(text),
      );
    const filtered = text ? rows.filter(isMatch) : rows;
    if (!order) return filtered;
    const { getValue } = columns[order.columnIndex];
    return filtered.toSorted((a, b) =>
      compareCells(getValue(a), getValue(b), order.isAscending ? 1 : -1),
    );
  }, [rows, filter, order]);

  function toggleOrder(columnIndex: number): void {
    const isAscending =
      order?.columnIndex === columnIndex
        ? !order.isAscending
        : columns[columnIndex].kind !== "number";
    setOrder({ columnIndex, isAscending });
  }

  const visibleRows =
    matchingRows.length > maxRowCount + 5 ? matchingRows.slice(0, maxRowCount) : matchingRows;
  return (
    <>
      <div class="scroll" tabIndex={0} role="group" aria-label={title}>
        <DataTable
          columns={columns}
          rows={visibleRows}
          sortOrder={order}
          onSort={more ? undefined : toggleOrder}
        />
      </div>
      {matchingRows.length === 0 && <EmptyState>No row matches.</EmptyState>}
      {(more || visibleRows.length < matchingRows.length) && (
        <footer>
          {more
            ? `The first ${formatInteger(visibleRows.length)}`
            : `${formatInteger(visibleRows.length)} of ${formatInteger(matchingRows.length)}`}
          <button onClick={more?.show ?? (() => setMaxRowCount(maxRowCount + 100))}>
            Show more
          </button>
        </footer>
      )}
    </>
  );
}

const collator = new Intl.Collator("en", { numeric: true });

/** `sign` is 1 for ascending order and −1 for descending. Missing values sort last in both. */
function compareCells(a: CellValue, b: CellValue, sign: number): number {
  if (a == null || b == null) return Number(a == null) - Number(b == null);
  const bothNumbers = typeof a === "number" && typeof b === "number";
  return sign * (bothNumbers ? a - b : collator.compare(String(a), String(b)));
}
