/** Reads what lab_data.c writes. */

/**
 * @typedef {{ gold: number, dark: number, blue: number }} Ramp
 * @typedef {"frobenius" | "relative" | "energy" | "psnr" | "storage"} Figure
 *
 * @typedef {object} Data
 * @property {number} rows
 * @property {number} columns
 * @property {number} count of singular values
 * @property {number} channels
 * @property {boolean} isPicture
 * @property {number} width as drawn
 * @property {number} height
 * @property {number} storedRank the layers that are here
 * @property {number} mostRank the layers that a page could hold
 * @property {number} black the entry that is drawn as black
 * @property {number} range how far white is above it
 * @property {number} target
 * @property {Ramp[]} ramps
 * @property {Record<Figure, Float64Array>} figures
 * @property {{ sigma: Float64Array, relative: Float64Array }[]} spectra of each channel
 * @property {Uint8Array} source a plane for each channel, and one for any alpha
 * @property {Float32Array} layers for each channel, its left and then its right vectors
 * @property {Record<"entries" | "u" | "v", Float64Array> | null} small a small matrix, in full
 */

/** @param {string} base64 */
export function readBytes(base64) {
  const text = atob(base64),
    bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {string} json @returns {Data} */
export function readData(json) {
  const stored = JSON.parse(json);
  const isSwapped =
    Boolean(stored.littleEndian) !== (new Uint8Array(Uint16Array.of(1).buffer)[0] === 1);
  /** @param {string} key @param {number} size of one number */
  const numbers = (key, size) => {
    const bytes = readBytes(stored[key]);
    for (let at = 0; isSwapped && at < bytes.length; at += size)
      bytes.subarray(at, at + size).reverse();
    return bytes.buffer;
  };
  /** @param {string} key */
  const doubles = (key) => new Float64Array(numbers(key, 8));

  // A row for each rank: five figures, then each channel's singular value and relative error.
  const table = doubles("figures"),
    stride = 5 + 2 * stored.channels;
  const [frobenius, relative, energy, psnr, storage, ...own] = Array.from(
    { length: stride },
    (_, column) => table.filter((_, i) => i % stride === column),
  );
  return {
    ...stored,
    count: relative.length,
    isPicture: Boolean(stored.isPicture),
    figures: { frobenius, relative, energy, psnr, storage },
    spectra: Array.from({ length: stored.channels }, (_, c) => ({
      sigma: own[2 * c],
      relative: own[2 * c + 1],
    })),
    source: readBytes(stored.source),
    layers: new Float32Array(numbers("layers", 4)),
    small: stored.entries
      ? { entries: doubles("entries"), u: doubles("u"), v: doubles("v") }
      : null,
  };
}
