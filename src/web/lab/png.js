/** The library writes a PNG's pixels unpacked here, as it has no deflater. The browser has one. */
/* global CompressionStream, DecompressionStream */

/** @param {number} value */
const bigEndian = (value) => Uint8Array.of(value >> 24, value >> 16, value >> 8, value);

/** @param {Uint8Array} png @param {(bytes: Uint8Array) => number} checksum CRC-32 */
export async function packPng(png, checksum) {
  const view = new DataView(png.buffer, png.byteOffset),
    bodies = [];
  let start = 0;
  for (let at = 8; at < png.length; at += 12 + view.getUint32(at)) {
    if (String.fromCharCode(...png.subarray(at + 4, at + 8)) !== "IDAT") continue;
    start ||= at;
    bodies.push(png.subarray(at + 8, at + 8 + view.getUint32(at)));
  }
  const before = png.slice(0, start),
    after = png.slice(-12);
  const stream = new Blob(bodies)
    .stream()
    .pipeThrough(new DecompressionStream("deflate"))
    .pipeThrough(new CompressionStream("deflate"));
  const packed = await new Response(stream).arrayBuffer();
  const chunk = new Uint8Array(await new Blob(["IDAT", packed]).arrayBuffer());
  return new Blob(
    [before, bigEndian(packed.byteLength), chunk, bigEndian(checksum(chunk)), after],
    { type: "image/png" },
  );
}
