/** Decodes .svdz files, with the C library compiled to WebAssembly. */
import wasmText from "./wasm.js";

/**
 * @typedef {ArrayBuffer | ArrayBufferView} Bytes
 *
 * @typedef {object} DecodeOptions
 * @property {number} [rank] Use only the first layers of a whole-layout file or a stack.
 * @property {number} [frame] The frame of a stack, counted from 1; by default the first.
 * @property {number} [fit] Shrink to at most this many pixels on the longer side.
 *
 * @typedef {object} Info
 * @property {number} width
 * @property {number} height
 * @property {8 | 16} depth The bits of a stored sample.
 * @property {boolean} alpha
 * @property {number} rank The layers that `rank` can choose among, or 0.
 * @property {number} frames 1 unless it is a stack.
 *
 * @typedef {"bad-argument" | "unrecognised" | "unsupported" | "damaged" | "over-limit" |
 *   "out-of-memory"} ErrorCode
 */

/**
 * @template Samples
 * @typedef {object} Picture
 * @property {number} width
 * @property {number} height
 * @property {Samples} data Red, green, blue and alpha, not premultiplied, row by row.
 * @property {Uint8Array | null} profile The file's ICC profile, which has not been applied.
 */

/** @type {ErrorCode[]} In the order of svdimg_status, from 1. */
const CODES = ["bad-argument", "unrecognised", "unsupported", "damaged", "over-limit",
  "out-of-memory"];

/** Positions in a file are counted in bits, in 32-bit words. */
const MOST_FILE_BYTES = 2 ** 28;
/** WebAssembly's memory never shrinks, so an instance that has grown past this is let go. */
const MOST_KEPT_BYTES = 2 ** 27;

/** Why a file was refused. */
export class SvdimgError extends Error {
  /** @param {ErrorCode} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.name = "SvdimgError";
    this.code = code;
  }
}

/** The functions of decoder.c. */
class Decoder {
  #c;

  /** @param {WebAssembly.Instance} instance */
  constructor(instance) {
    this.#c = /** @type {Record<string, (...values: number[]) => number>} */ (instance.exports);
    this.memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
    this.#c._initialize();
  }

  /** @param {number} address */
  #checked(address) {
    if (address) return address;
    const text = new Uint8Array(this.memory.buffer, this.#c.last_message());
    const message = new TextDecoder().decode(text.subarray(0, text.indexOf(0)));
    throw new SvdimgError(CODES[this.#c.last_status() - 1], message);
  }

  /** @param {Uint8Array} file @param {string} name @param {number[]} values */
  run(file, name, ...values) {
    const input = this.#checked(this.#c.open_input(file.length));
    new Uint8Array(this.memory.buffer).set(file, input);
    const facts = this.#checked(this.#c[name](...values));
    const [width, height, depth, alpha, rank, frames, samples, profile, profileBytes] =
      new Uint32Array(this.memory.buffer, facts, 9);
    return { width, height, depth, alpha, rank, frames, samples, profile, profileBytes };
  }
}

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;
/** @type {Promise<Decoder> | undefined} */
let current;

async function compile() {
  const packed = Uint8Array.from(atob(wasmText), (letter) => letter.charCodeAt(0));
  // @ts-ignore: TypeScript knows of DecompressionStream only from version 5.1.
  const gunzip = new globalThis.DecompressionStream("gzip");
  // A Response would gather the parts, but Node takes long to load that class.
  const reader = new Blob([packed]).stream().pipeThrough(gunzip).getReader(), parts = [];
  for (let part; !(part = await reader.read()).done;) parts.push(part.value);
  return WebAssembly.compile(await new Blob(parts).arrayBuffer());
}

async function startDecoder() {
  compiled ??= compile();
  const imports = { env: { emscripten_notify_memory_growth() {} } };
  return new Decoder(await WebAssembly.instantiate(await compiled, imports));
}

/** @param {Bytes} bytes */
function viewOf(bytes) {
  if (ArrayBuffer.isView(bytes)) {
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }
  if (typeof bytes?.byteLength === "number") return new Uint8Array(bytes);
  throw new TypeError("a file's bytes come as an ArrayBuffer, a Uint8Array or a Buffer");
}

/**
 * @template Result
 * @param {Bytes} bytes
 * @param {(decoder: Decoder, file: Uint8Array) => Result} work
 */
async function withDecoder(bytes, work) {
  const view = viewOf(bytes);
  if (view.length > MOST_FILE_BYTES) {
    throw new SvdimgError("over-limit", "the file is past this decoder's limit of 256 MiB");
  }
  const file = view.slice(); // The caller may reuse its bytes at once.
  let keep = false;
  try {
    const decoder = await (current ??= startDecoder());
    const result = work(decoder, file);
    keep = decoder.memory.buffer.byteLength <= MOST_KEPT_BYTES;
    return result;
  } finally {
    if (!keep) current = undefined;
  }
}

/**
 * @template {Uint8ClampedArray | Uint16Array} Samples
 * @param {Bytes} bytes
 * @param {DecodeOptions} options
 * @param {{ new (buffer: ArrayBuffer): Samples, BYTES_PER_ELEMENT: number }} Type
 * @returns {Promise<Picture<Samples>>}
 */
async function decodeAs(bytes, { rank = 0, frame = 1, fit = 0 }, Type) {
  return withDecoder(bytes, (decoder, file) => {
    const { width, height, samples, profile, profileBytes } =
      decoder.run(file, "decode_input", rank, frame, fit, 8 * Type.BYTES_PER_ELEMENT);
    const { buffer } = decoder.memory;
    return {
      width,
      height,
      data: new Type(buffer.slice(samples, samples + width * height * 4 * Type.BYTES_PER_ELEMENT)),
      profile: profile ? new Uint8Array(buffer.slice(profile, profile + profileBytes)) : null,
    };
  });
}

/**
 * A file's pixels, as `new ImageData(data, width, height)` takes them.
 * @param {Bytes} bytes
 * @param {DecodeOptions} [options]
 * @returns {Promise<Picture<Uint8ClampedArray>>}
 */
export function decode(bytes, options = {}) {
  return decodeAs(bytes, options, Uint8ClampedArray);
}

/**
 * The same at 16 bits a sample, which keeps all of a deep picture.
 * @param {Bytes} bytes
 * @param {DecodeOptions} [options]
 * @returns {Promise<Picture<Uint16Array>>}
 */
export function decode16(bytes, options = {}) {
  return decodeAs(bytes, options, Uint16Array);
}

/**
 * Checks a file's checksum and describes it, without decoding any pixels.
 * @param {Bytes} bytes
 * @returns {Promise<Info>}
 */
export function inspect(bytes) {
  return withDecoder(bytes, (decoder, file) => {
    const { width, height, depth, alpha, rank, frames } = decoder.run(file, "inspect_input");
    return { width, height, depth: depth === 16 ? 16 : 8, alpha: alpha !== 0, rank, frames };
  });
}
