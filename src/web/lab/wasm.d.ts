/** engine.c, compiled, in base64. assemble.sh writes it. */
export const WASM_TEXT: string;
