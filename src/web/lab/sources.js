/** Makes what the user gives into something that the worker can read. */
import { checkBytes, checkSize } from "./limits.js";
import { readMatrix } from "./matrix.js";

/**
 * @typedef {{ kind: "picture", file: Blob } | { kind: "container", file: Blob, frame: number }
 *   | { kind: "matrix", rows: number[][] }} Contents
 * @typedef {Contents & { id: number, name: string }} Source
 */

const DRAWING_SIDE = 1024;

let lastId = 0;

/** @param {string} name @param {Contents} contents @returns {Source} */
export const sourceOf = (name, contents) => ({ ...contents, name, id: ++lastId });

/** @param {string} text */
export const sourceOfText = (text) =>
  sourceOf("matrix", { kind: "matrix", rows: readMatrix(text) });

/**
 * This tells the size, and decodes no pixels.
 * @param {Blob} file @returns {Promise<HTMLImageElement | null>}
 */
function loadImage(file) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  return new Promise((resolve) => {
    image.onload = () => resolve(image);
    image.onerror = () => resolve(null);
  }).finally(() => URL.revokeObjectURL(image.src));
}

/**
 * A worker can't read SVG.
 * @param {HTMLImageElement} drawing @returns {Promise<Blob>}
 */
function rasterise(drawing) {
  const sheet = document.createElement("canvas");
  const width = drawing.naturalWidth || 1,
    height = drawing.naturalHeight || 1;
  const scale = DRAWING_SIDE / Math.max(width, height);
  sheet.width = Math.ceil(width * scale);
  sheet.height = Math.ceil(height * scale);
  sheet.getContext("2d")?.drawImage(drawing, 0, 0, sheet.width, sheet.height);
  return new Promise((resolve) => sheet.toBlob((png) => resolve(png ?? new Blob())));
}

/** @param {File} file */
export async function sourceOfFile(file) {
  const start = await file
    .slice(0, 8)
    .text()
    .catch(() => {
      throw new Error("it is a folder, or a file that can't be read");
    });
  checkBytes(file);
  if (start.slice(1).startsWith("SVZ"))
    return sourceOf(file.name, { kind: "container", file, frame: 1 });
  const image = await loadImage(file);
  if (!image && file.type.startsWith("image/")) {
    throw new Error(
      "it is damaged, too large, or a kind of picture that this browser doesn't read",
    );
  }
  if (!image) throw new Error("it is neither a picture nor a .svdz file");
  if (file.type === "image/svg+xml")
    return sourceOf(file.name, { kind: "picture", file: await rasterise(image) });
  checkSize(image.naturalWidth, image.naturalHeight);
  return sourceOf(file.name, { kind: "picture", file });
}
