import { computeSum } from "@metafactor/matrix";
import { type ComponentChildren, toChildArray } from "preact";

export type CellValue = string | number | null | undefined;

export interface TableColumn<Row> {
  heading: string;
  /** The raw value, which is displayed if `show` is not set. */
  getValue?: (row: Row) => CellValue;
  renderCell?: (row: Row) => ComponentChildren;
  /** A "number" is right-aligned and never wrapped. "code" is monospaced. */
  kind?: "number" | "code";
  /** If true, the explorer hides the column on a narrow screen. */
  minor?: boolean;
}

/** A column that can also be sorted, filtered and exported, all by `value`. */
export interface DataColumn<Row> extends TableColumn<Row> {
  getValue: (row: Row) => CellValue;
  /** The exported columns by name, in place of `value`. */
  fields?: Record<string, (row: Row) => CellValue>;
}

interface DataTableProps<Row> {
  columns: TableColumn<Row>[];
  rows: readonly Row[];
  caption?: ComponentChildren;
  /** If true and the table is too wide for a phone, it gets the class "stacked". */
  isStackable?: boolean;
  sortOrder?: { columnIndex: number; isAscending: boolean };
  /** If set, each heading is a button that calls it. */
  onSort?: (columnIndex: number) => void;
}

/** Matches a word that would overflow the page unless it can be broken. */
const LONG_WORD = /\S{24}/;
const MAX_PHONE_CHARACTERS = 46;
/** The width that is assumed for a column of text, which can wrap. */
const MAX_TEXT_CHARACTERS = 16;

export function DataTable<Row>(props: DataTableProps<Row>) {
  const { columns, rows, caption, isStackable, sortOrder, onSort } = props;
  const cells = rows.map((row) =>
    columns.map(({ renderCell, getValue }) => (renderCell ?? getValue)?.(row)),
  );
  const isStacked = isStackable && estimateWidth(columns, cells) > MAX_PHONE_CHARACTERS;
  const sortDirection = sortOrder?.isAscending ? "ascending" : "descending";
  return (
    <table class={isStacked ? "stacked" : undefined}>
      {caption && <caption>{caption}</caption>}
      <thead>
        <tr>
          {columns.map((column, index) => (
            <th
              scope="col"
              class={getCellClass(column, column.heading)}
              aria-sort={sortOrder?.columnIndex === index ? sortDirection : undefined}
            >
              {onSort ? (
                <button onClick={() => onSort(index)}>{column.heading}</button>
              ) : (
                column.heading
              )}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {cells.map((rowCells) => (
          <tr>
            {rowCells.map((content, index) => (
              <td
                class={getCellClass(columns[index], content)}
                data-heading={isStacked && index > 0 ? columns[index].heading : undefined}
              >
                {content}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function getCellClass<Row>({ kind, minor }: TableColumn<Row>, content: ComponentChildren) {
  const classes = [kind ?? (LONG_WORD.test(getText(content)) && "long"), minor && "minor"];
  return classes.filter(Boolean).join(" ") || undefined;
}

/** Returns the width of the table in characters, including two of padding per column. */
function estimateWidth<Row>(columns: TableColumn<Row>[], cells: ComponentChildren[][]): number {
  return computeSum(
    columns.map(({ heading, kind }, index) => {
      const maxLength = Math.max(...cells.map((rowCells) => getText(rowCells[index]).length));
      const wordLengths = heading.split(" ").map(({ length }) => length);
      return (
        2 + Math.max(Math.min(maxLength, kind ? Infinity : MAX_TEXT_CHARACTERS), ...wordLengths)
      );
    }),
  );
}

function getText(content: ComponentChildren): string {
  return toChildArray(content)
    .map((child) => (typeof child === "object" ? getText(child.props.children) : child))
    .join("");
}
