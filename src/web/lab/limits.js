/** What the lab refuses before any work. */

const MOST_BYTES = 2 ** 28,
  MOST_PIXELS = 128e6,
  MOST_SIDE = 32767;

/** @param {Blob} file */
export function checkBytes(file) {
  if (file.size === 0) throw new Error("the file is empty");
  if (file.size > MOST_BYTES)
    throw new Error(`the file has ${Math.ceil(file.size / 1e6)} MB, and the limit here is 268 MB`);
}

/** @param {number} width @param {number} height */
export function checkSize(width, height) {
  if (width * height <= MOST_PIXELS && Math.max(width, height) <= MOST_SIDE) return;
  throw new Error(
    `it has ${width} × ${height} pixels, and the limit here is ` +
      `${MOST_PIXELS / 1e6} million, and ${MOST_SIDE} a side`,
  );
}
