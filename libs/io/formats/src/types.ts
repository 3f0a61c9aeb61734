import type { Matrix } from "@metafactor/matrix";

/** A file's content, gzipped or not. The name is used in messages only. */
export interface NamedBytes {
  name: string;
  bytes: Uint8Array;
}

/** A file that is read as a stream. Each call to `open` starts at offset 0. */
export interface NamedStream {
  name: string;
  open: () => AsyncIterable<Uint8Array>;
  /** The size in bytes, if known, so that an oversized file is rejected before it is read. */
  size?: number;
}

export type DataFile = (NamedBytes | NamedStream) & {
  /** A workbook's sheet, or an AnnData file's layer. */
  part?: string;
  /** The sample id, for formats that store none, such as CEL and HTSeq. */
  label?: string;
};

/** Text in chunks. Every line is terminated by a line feed. */
export interface TextSource {
  name: string;
  text: AsyncIterable<string> | Iterable<string>;
  /** The line number of the first line. Defaults to 1. */
  firstLine?: number;
  /** The delimiter, if known. The first line is then the header. */
  delimiter?: string;
}

/** Whether a matrix may have this non-numeric cell, which is then read as missing. */
export type TextFilter = (rowId: string, columnId: string, cell: string) => boolean;

/** The location of a table in its file. Line numbers are 1-based. */
export interface TableLocation {
  file: string;
  headerLine: number;
  /** The line number of each row. */
  lines: number[];
}

export interface TextTable extends TableLocation {
  header: string[];
  /** Trimmed cells, as many in each row as the header has. */
  rows: string[][];
  delimiter: string;
  /** Whether the rows have no ids, and are matched to samples by position. */
  positional?: boolean;
}

/** A parsed matrix. Row ids may be duplicated or empty; the caller validates them. */
export interface NumericTable extends TableLocation {
  matrix: Matrix;
  /** The header's first cell. */
  idHeader: string;
  /** The gene symbols of each row, if the file has a symbol column. */
  symbols?: string[];
  /** Headings of the columns that accompany the samples, such as detection P values. */
  ignoredColumns?: string[];
  /** Sample annotation embedded in the file: one row for each matrix column, with its id first. */
  samples?: TextTable;
  /** GEO's accession of the platform. */
  platform?: string;
  /** Whether the format identifies the values as read counts. */
  counts?: boolean;
}
