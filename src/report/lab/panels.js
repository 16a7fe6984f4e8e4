import { clamp, largestMagnitude, rounded } from "./numbers.js";
import { canvas, element, make, say } from "./page.js";
import { Pictures } from "./pictures.js";

/**
 * Draws a vector as bars along an edge of the layer, gold above zero and blue below.
 * @param {string} id @param {Float32Array} vector @param {boolean} down
 */
function drawVector(id, vector, down) {
  const peak = largestMagnitude(vector) || 1,
    length = vector.length;
  /** @param {number} sign */
  const outline = (sign) =>
    Array.from(vector, (value) => `V${sign * value > 0 ? -value / peak : 0}h1`).join("");
  element(id).setAttribute("viewBox", down ? `-1 0 2 ${length}` : `0 -1 ${length} 2`);
  element(id).innerHTML = `<g transform="${down ? "matrix(0 1 1 0 0 0)" : ""}">
    <path class="gold" d="M0 0${outline(1)}V0"/><path class="blue" d="M0 0${outline(-1)}V0"/></g>`;
}

/**
 * Lays numbers out in a grid. What is tiny beside `scale` is only rounding, and shown as 0.
 * @param {string} id @param {Float64Array} values @param {number} columns
 * @param {number} digits @param {number} scale
 */
function writeEntries(id, values, columns, digits, scale) {
  const texts = Array.from(values, (value) =>
    rounded(Math.abs(value) > 1e-12 * scale ? value : 0, digits),
  );
  element(id).style.setProperty("--columns", String(columns));
  element(id).style.setProperty("--rows", String(values.length / columns));
  element(id).style.setProperty(
    "--letters",
    String(Math.max(4, ...texts.map((text) => text.length))),
  );
  element(id).replaceChildren(...texts.map((text) => make("span", text)));
}

/** The three pictures: the original, the sum of the first layers, and one layer or the residual. */
export class Panels {
  /** @param {import("./data.js").Data} data */
  constructor(data) {
    this.data = data;
    this.pictures = new Pictures(data);
    this.pictures.paintOriginal(canvas("original"));
    // A sliver of a matrix is stretched, or there would be nothing to see.
    const [least, most] = data.isPicture ? [1 / 3, 12] : [data.small ? 1.5 : 1, 3];
    const shape = clamp(data.columns / data.rows, least, most);
    document.body.style.setProperty("--shape", String(shape));
    document.body.classList.toggle("coarse", Math.min(data.width, data.height) <= 160);
    document.body.classList.toggle("small", Boolean(data.small));
    const [blue, dark, gold] = /** @type {const} */ (["blue", "dark", "gold"]).map(
      (end) => `rgb(${data.ramps.map((ramp) => ramp[end])})`,
    );
    this.colours = { blue, dark, gold };
  }

  /** @param {number} rank @param {number} channel @param {boolean} residual */
  show(rank, channel, residual) {
    const { data, pictures } = this;
    pictures.moveTo(rank);
    pictures.paintSum(canvas("sum"));
    const peak = residual
      ? pictures.paintResidual(canvas("detail"), channel)
      : pictures.paintLayer(canvas("detail"), channel);
    say("key-low", `−${rounded(peak * data.range, 3)}`);
    say("key-high", `+${rounded(peak * data.range, 3)}`);
    const { blue, dark, gold } = this.colours;
    // How far from the middle the colours reach half their strength.
    const halfway = residual ? 25 : 12.5;
    element("key-ramp").style.background =
      `linear-gradient(to right, ${blue}, ${50 - halfway}%, ${dark}, ${50 + halfway}%, ${gold})`;
    say("sum-title", rank === 1 ? "First layer" : `First ${rank} layers`);
    for (const index of document.querySelectorAll(".drawn-rank")) index.textContent = String(rank);
    element("layer-title").hidden = residual;
    element("residual-title").hidden = !residual;

    const sigma = data.spectra[channel].sigma[rank - 1];
    say("sigma", rounded(sigma, 5));
    // The vectors of an empty layer are arbitrary.
    element("panels").classList.toggle("no-vectors", residual || sigma === 0);
    drawVector("left-vector", pictures.channels[channel].left[rank - 1], true);
    drawVector("right-vector", pictures.channels[channel].right[rank - 1], false);
    this.writeNumbers(rank, residual);
  }

  /** @param {number} rank @param {boolean} residual */
  writeNumbers(rank, residual) {
    const {
      rows,
      columns,
      small,
      spectra: [{ sigma }],
    } = this.data;
    if (!small) return;
    const { entries, u, v } = small;
    /** @param {number} first @param {number} end */
    const layers = (first, end) =>
      entries.map((_, at) =>
        sigma
          .subarray(first, end)
          .reduce(
            (sum, value, i) =>
              sum +
              value *
                u[(first + i) * rows + Math.floor(at / columns)] *
                v[(first + i) * columns + (at % columns)],
            0,
          ),
      );
    const sum = layers(0, rank),
      digits = columns <= 4 ? 5 : 3;
    const detail = residual ? entries.map((entry, at) => entry - sum[at]) : layers(rank - 1, rank);
    // Enough digits to tell entries such as years apart.
    const more = Math.ceil(
      Math.log10(Math.max(largestMagnitude(entries) / this.data.range, 1)) - 0.5,
    );
    writeEntries("original-entries", entries, columns, 15, 0);
    writeEntries("sum-entries", sum, columns, Math.min(digits + more, 12), sigma[0]);
    writeEntries("detail-entries", detail, columns, digits, sigma[0]);
    writeEntries("left-entries", u.subarray((rank - 1) * rows, rank * rows), 1, digits - 1, 1);
    writeEntries(
      "right-entries",
      v.subarray((rank - 1) * columns, rank * columns),
      columns,
      digits - 1,
      1,
    );
  }
}
