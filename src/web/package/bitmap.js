/** Wraps pixels as a BMP file: the one kind that needs no coding and holds a colour profile. */

const FILE_HEADER = 14, INFO_HEADER = 124, BIT_FIELDS = 3;
const SRGB = 0x73524742, EMBEDDED_PROFILE = 0x4d424544;

/** @param {import("./index.js").Picture<Uint8ClampedArray>} picture */
export function bitmapOf({ width, height, data, profile }) {
  // The pixels are RGBA by now, so a profile for grey no longer fits them.
  const icc = String.fromCharCode(...profile?.subarray(16, 19) ?? []) === "RGB" ? profile : null;
  const start = FILE_HEADER + INFO_HEADER, profileBytes = icc?.length ?? 0;
  const header = new DataView(new ArrayBuffer(start));
  /** @param {number} offset @param {number[]} words */
  const put = (offset, ...words) =>
    words.forEach((word, i) => header.setInt32(offset + 4 * i, word, true));
  header.setUint16(0, 0x424d);
  put(2, start + profileBytes + data.length, 0, start);
  // A negative height puts the top row first. One plane, of 32 bits.
  put(FILE_HEADER, INFO_HEADER, width, -height, 1 | 32 << 16, BIT_FIELDS, data.length);
  put(FILE_HEADER + 40, 0xff, 0xff00, 0xff0000, 0xff000000, icc ? EMBEDDED_PROFILE : SRGB);
  if (icc) put(FILE_HEADER + 112, INFO_HEADER + data.length, profileBytes);
  // Browsers take alpha that is zero throughout for none at all.
  if (!data.some((value, i) => i % 4 === 3 && value)) data[3] = 1;
  return new Blob([header, data, icc ?? ""], { type: "image/bmp" });
}
