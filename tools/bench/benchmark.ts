/** The default export of each file in rows/. The file's name is the benchmark's name. */
export type Benchmark = (options: BenchmarkOptions) => Promise<BenchmarkResult>;

export interface BenchmarkOptions {
  seeds: number[];
  cancers?: string[];
  methods?: string[];
  permute?: boolean;
}

export interface BenchmarkResult {
  /** Rows of the comparison table that all benchmarks share. */
  comparisons?: PeerComparison[];
  /** Separate tables, for results that have no peer. */
  tables?: ResultTable[];
}

export interface ResourceUsage {
  /** User and system time, over all threads. */
  cpuSeconds: number;
  wallSeconds: number;
  /** Peak resident set size. */
  peakBytes: number;
  /** Whether the cost is extrapolated from shorter runs. */
  extrapolated?: boolean;
}

export interface PeerComparison {
  work: string;
  ours: ResourceUsage;
  peer: PeerProgram;
  /** The peer's cost. Undefined if the peer is not installed. */
  theirs: ResourceUsage | undefined;
  /** The minimum ratio of the peer's CPU time to metafactor's. */
  target?: number;
  /**
   * Monte Carlo error, as the difference between two seeds. The target requires `ours <= theirs`.
   */
  error?: { ours: number; theirs: number | undefined };
  /**
   * False if metafactor's chains reached `maxSweeps` without converging, which fails the target.
   */
  converged?: boolean;
  /** Remarks on the results, printed under the table. */
  notes?: string[];
}

export interface PeerProgram {
  name: string;
  /** The environment variable that holds the program's path. */
  variable: string;
}

export interface ResultTable {
  header: string[];
  rows: string[][];
}
