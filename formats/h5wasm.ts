import type * as H5 from 'h5wasm/node';

/** The HDF5 library, on the real file system. */
export async function loadH5wasm(): Promise<typeof H5> {
  const h5wasm = await import('h5wasm/node');
  // Without this a failed read or write only prints a trace, and leaves a truncated file.
  (await h5wasm.ready).activate_throwing_error_handler();
  return h5wasm;
}
