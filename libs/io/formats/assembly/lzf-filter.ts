// An HDF5 filter plugin that decompresses LZF, which h5py writes and h5wasm lacks. The plugin in
// h5wasm-plugins 0.2.1 fails on string datasets. This one shares h5wasm's memory, so it has no static data.

// @external("env", "malloc")
declare function malloc(size: usize): usize;
// @external("env", "free")
declare function free(pointer: usize): void;
/** The dynamic linker sets this to the function table index of `decompressChunk`. */
// @external("GOT.func", "decompressChunk")
declare let decompressChunkPointer: u32;

const LZF_FILTER_ID = 32000;
const H5Z_FLAG_REVERSE: u32 = 0x100;
const MAX_CHUNK_BYTES: usize = 1 << 30;

/** Returns the decompressed length, or 0 for invalid input. If `output` is 0, it only validates. */
function decompress(input: usize, end: usize, output: usize): usize {
  let length: usize = 0;
  while (input < end) {
    const control = load<u8>(input++) as usize;
    if (control < 32) {
      // A literal run.
      const count = control + 1;
      if (count > end - input) return 0;
      if (output) memory.copy(output + length, input, count);
      input += count;
      length += count;
    } else {
      // A back reference, which may overlap its destination.
      let count = control >> 5;
      if (count == 7 && input < end) count += load<u8>(input++) as usize;
      if (input == end) return 0;
      count += 2;
      const distance = ((control & 31) << 8) + (load<u8>(input++) as usize) + 1;
      if (distance > length) return 0;
      if (output) {
        const start = output + length;
        for (let target = start; target < start + count; target++) {
          store<u8>(target, load<u8>(target - distance));
        }
      }
      length += count;
    }
    if (length > MAX_CHUNK_BYTES) return 0;
  }
  return length;
}

/** An `H5Z_func_t`: replaces the buffer, and returns its length or 0 for failure. */
export function decompressChunk(
  flags: u32,
  parameterCount: usize,
  parameters: usize,
  byteCount: usize,
  sizePointer: usize,
  bufferPointer: usize,
): usize {
  if (!(flags & H5Z_FLAG_REVERSE)) return 0;
  const input = load<usize>(bufferPointer);
  const length = decompress(input, input + byteCount, 0);
  // The third parameter is the chunk's size. Datasets of variable-length strings have no parameters.
  if (length == 0 || (parameterCount > 2 && length < load<usize>(parameters, 8))) return 0;
  const output = malloc(length);
  if (!output) return 0;
  decompress(input, input + byteCount, output);
  free(input);
  store<usize>(bufferPointer, output);
  store<usize>(sizePointer, length);
  return length;
}

/** Returns `H5PL_TYPE_FILTER`. */
export function H5PLget_plugin_type(): i32 {
  return 0;
}

/** Returns an `H5Z_class2_t`. */
export function H5PLget_plugin_info(): usize {
  const info = malloc(32);
  memory.fill(info, 0, 32);
  store<i32>(info, 1, 0); // version
  store<i32>(info, LZF_FILTER_ID, 4); // id
  store<u32>(info, 1, 12); // decoder_present
  store<u32>(info, decompressChunkPointer, 28); // filter
  return info;
}
