/** The functions of engine.c. */

const FACTS = /** @type {const} */ ([
  "output",
  "outputBytes",
  "width",
  "height",
  "frames",
  "rawBytes",
  "hasLocation",
  "rank",
  "storageRatio",
  "error",
]);

/** @typedef {Record<typeof FACTS[number], number>} Facts */

export class Engine {
  /** @param {Uint8Array} wasm @param {(done: number) => void} progress */
  static async start(wasm, progress) {
    const imports = {
      env: { emscripten_notify_memory_growth() {}, report_progress: progress },
      // The C library looks for a locale in the environment. There is none.
      wasi_snapshot_preview1: { environ_sizes_get: () => 1, environ_get: () => 1 },
    };
    return new Engine((await WebAssembly.instantiate(wasm, imports)).instance.exports);
  }

  /** @param {WebAssembly.Exports} exports */
  constructor(exports) {
    this.c = /** @type {Record<string, (...values: number[]) => number>} */ (exports);
    this.memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.c._initialize();
  }

  failure() {
    const text = new Uint8Array(this.memory.buffer, this.c.last_message());
    return new Error(new TextDecoder().decode(text.subarray(0, text.indexOf(0))));
  }

  /** @param {string} name @param {number[]} values */
  call(name, ...values) {
    if (this.c[name](...values)) throw this.failure();
  }

  /** @param {Uint8Array | Uint8ClampedArray} bytes */
  give(bytes) {
    const address = this.c.reserve_input(bytes.length);
    if (!address) throw this.failure();
    new Uint8Array(this.memory.buffer).set(bytes, address);
  }

  facts() {
    const values = new Float64Array(this.memory.buffer, this.c.current_facts(), FACTS.length);
    return /** @type {Facts} */ (Object.fromEntries(FACTS.map((name, i) => [name, values[i]])));
  }

  /**
   * A call that leaves a file. The bytes are good until the next call.
   * @param {string} name @param {number[]} values
   */
  make(name, ...values) {
    this.call(name, ...values);
    const { output, outputBytes } = this.facts();
    return new Uint8Array(this.memory.buffer, output, outputBytes);
  }

  /** @param {Uint8Array} bytes */
  checksum(bytes) {
    this.give(bytes);
    return this.c.checksum_of_input();
  }
}
