/** Some browsers show what they can of a damaged picture, and don't say so. */

/**
 * Each of these says whether a file of its kind reaches its end.
 * @typedef {(bytes: Uint8Array, checksum: (bytes: Uint8Array) => number) => boolean} EndCheck
 */

/** @type {EndCheck} */
function pngEnds(bytes, checksum) {
  const view = new DataView(bytes.buffer);
  for (let at = 8, end; at + 8 <= bytes.length; at = end + 4) {
    const type = String.fromCharCode(...bytes.subarray(at + 4, at + 8));
    end = at + 8 + view.getUint32(at);
    if (type === "IEND" || end + 4 > bytes.length) return type === "IEND";
    if (type === "IDAT" && checksum(bytes.subarray(at + 4, end)) !== view.getInt32(end)) {
      throw new Error("the picture is damaged");
    }
  }
  return false;
}

/**
 * The segments before the scan are passed over, since a thumbnail in one has an end of its own.
 * @type {EndCheck}
 */
function jpegEnds(bytes) {
  const SCAN = 0xda,
    END = 0xd9;
  let at = 2;
  while (bytes[at] === 0xff && bytes[at + 1] !== SCAN) {
    at += bytes[at + 1] === 0xff ? 1 : 2 + 256 * bytes[at + 2] + bytes[at + 3];
  }
  while (at < bytes.length && (at = bytes.indexOf(0xff, at) + 1))
    if (bytes[at] === END) return true;
  return false;
}

/**
 * Only the first frame is used, so only that must be whole.
 * @type {EndCheck}
 */
function gifEnds(bytes) {
  const EXTENSION = 0x21;
  /** @param {number} flags */
  const paletteBytes = (flags) => (flags & 0x80 ? 6 << (flags & 7) : 0);
  let at = 13 + paletteBytes(bytes[10]);
  for (let isFrame = false; !isFrame; at++) {
    isFrame = bytes[at] !== EXTENSION;
    at += isFrame ? 11 + paletteBytes(bytes[at + 9]) : 2;
    while (bytes[at]) at += 1 + bytes[at];
  }
  return at <= bytes.length;
}

/**
 * The size that a file states of itself.
 * @param {Uint8Array} bytes @param {number} at
 */
const sizeAt = (bytes, at) => new DataView(bytes.buffer).getUint32(at, true);

/** @type {Record<string, EndCheck>} */
const END_CHECKS = {
  "\x89PNG": pngEnds,
  "\xff\xd8": jpegEnds,
  GIF8: gifEnds,
  BM: (bytes) => sizeAt(bytes, 2) <= bytes.length,
  RIFF: (bytes) => sizeAt(bytes, 4) + 8 <= bytes.length,
};

/** @param {Uint8Array} bytes @param {(bytes: Uint8Array) => number} checksum CRC-32 */
export function checkForDamage(bytes, checksum) {
  const start = String.fromCharCode(...bytes.subarray(0, 4));
  for (const [signature, ends] of Object.entries(END_CHECKS)) {
    if (start.startsWith(signature) && !ends(bytes, checksum))
      throw new Error("the file is cut off");
  }
}
