/** decoder.c as WebAssembly, gzipped, in base 64. `make web` writes wasm.js. */
declare const wasmText: string;
export default wasmText;
