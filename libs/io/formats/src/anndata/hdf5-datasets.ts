// Adds support for datasets that h5wasm cannot read: LZF compression and 16-bit floats.
import { createInputError } from "@metafactor/errors";
import type { Dataset, ready } from "h5wasm";
import { binary as lzfPlugin } from "../generated/lzf-plugin";
import { quoteCell } from "../text/numbers";

type Hdf5Module = Awaited<typeof ready>;

/** Filter ids, from HDF5's registry. Those below 256 are part of the library. */
const FIRST_PLUGIN_FILTER = 256;
const LZF_FILTER = 32000;

/** Values of `H5T_class_t`. */
const [INTEGER_CLASS, FLOAT_CLASS] = [0, 1];

/** Puts the plugin of `assembly/lzf-filter.ts` on the search path, in the library's in-memory file system. */
export function installLzfPlugin(hdf5: Hdf5Module): void {
  const [directory] = hdf5.get_plugin_search_paths();
  hdf5.FS.mkdirTree(directory);
  hdf5.FS.writeFile(`${directory}/libH5Zlzf.so`, Buffer.from(lzfPlugin, "base64"));
}

/** Throws if `dataset` is compressed with a filter that is not installed. */
export function checkFilters(file: string, dataset: Dataset): void {
  const filter = dataset.filters.find(({ id }) => id >= FIRST_PLUGIN_FILTER && id !== LZF_FILTER);
  if (!filter) return;
  throw createInputError({
    file,
    message: `The dataset ${quoteCell(dataset.path)} uses the unsupported HDF5 filter ${filter.id}, ${quoteCell(filter.name)}.`,
    remedy: 'Save it with `write_h5ad(path, compression="gzip")`.',
  });
}

/** Calls `read`, which reads from `dataset`, and decodes the result if the dataset is float16. */
export function readElements<T>(dataset: Dataset, read: () => unknown): ArrayLike<T> {
  const { metadata } = dataset;
  if (metadata.type !== FLOAT_CLASS || metadata.size !== 2) return read() as ArrayLike<T>;
  // h5wasm chooses the typed array by this cached description, and has no case for float16.
  const { type, signed } = metadata;
  Object.assign(metadata, { type: INTEGER_CLASS, signed: false });
  try {
    const bits = Uint16Array.from(read() as ArrayLike<number>);
    return new Float16Array(bits.buffer) as ArrayLike<unknown> as ArrayLike<T>;
  } finally {
    Object.assign(metadata, { type, signed });
  }
}
