import { largestMagnitude } from "./numbers.js";

/**
 * @typedef {object} Channel
 * @property {Uint8Array} source
 * @property {Float32Array[]} left
 * @property {Float32Array[]} right
 * @property {Float64Array} sum
 */

/** Adds up the stored layers, and paints the panels. Values are in levels, from 0 to 255. */
export class Pictures {
  /** @param {import("./data.js").Data} data */
  constructor(data) {
    const { width, height, storedRank, source, layers } = data;
    const pixels = width * height;
    /** @param {number} index */
    const plane = (index) => source.subarray(index * pixels, (index + 1) * pixels);
    /** @param {number} start @param {number} length */
    const vectors = (start, length) =>
      Array.from({ length: storedRank }, (_, k) =>
        layers.subarray(start + k * length, start + (k + 1) * length),
      );

    /** @type {Channel[]} */
    this.channels = Array.from({ length: data.channels }, (_, c) => ({
      source: plane(c),
      left: vectors(c * storedRank * (height + width), height),
      right: vectors(c * storedRank * (height + width) + storedRank * height, width),
      // Doubles, so that adding layers and taking them off again leaves no trace.
      sum: new Float64Array(pixels).fill((-255 * data.black) / data.range),
    }));
    this.alpha = source.length > data.channels * pixels ? plane(data.channels) : null;
    this.rank = 0;
    this.image = new ImageData(width, height);
    this.palette = Pictures.makePalette(data.ramps);
  }

  /**
   * Whole pixels for the values from -1 to 1, in 511 steps.
   * @param {import("./data.js").Ramp[]} ramps
   */
  static makePalette(ramps) {
    const bytes = new Uint8ClampedArray(4 * 511).fill(255);
    for (let step = -255; step <= 255; step++) {
      ramps.forEach(({ gold, dark, blue }, colour) => {
        bytes[4 * (step + 255) + colour] =
          dark + (Math.abs(step) / 255) * ((step > 0 ? gold : blue) - dark);
      });
    }
    return new Uint32Array(bytes.buffer);
  }

  /**
   * A step of the slider costs one layer, whatever the rank.
   * @param {number} rank
   */
  moveTo(rank) {
    const gain = rank > this.rank ? 255 : -255;
    const first = Math.min(rank, this.rank),
      end = Math.max(rank, this.rank);
    for (const channel of this.channels) {
      for (let k = first; k < end; k += 4) this.addLayers(channel, k, end, gain);
    }
    this.rank = rank;
  }

  /**
   * Takes up to four in one pass, which is what keeps a long jump quick.
   * @param {Channel} channel @param {number} first @param {number} end @param {number} gain
   */
  addLayers({ left, right, sum }, first, end, gain) {
    const { width, height } = this.image;
    const four = [0, 1, 2, 3].map((i) => Math.min(first + i, end - 1));
    const [v0, v1, v2, v3] = four.map((k) => right[k]);
    /** @param {number} i @param {number} y */
    const weight = (i, y) => (first + i < end ? gain * left[first + i][y] : 0);
    for (let y = 0, at = 0; y < height; y++) {
      const u0 = weight(0, y),
        u1 = weight(1, y),
        u2 = weight(2, y),
        u3 = weight(3, y);
      for (let x = 0; x < width; x++, at++)
        sum[at] += u0 * v0[x] + u1 * v1[x] + u2 * v2[x] + u3 * v3[x];
    }
  }

  /** @param {HTMLCanvasElement} canvas */
  show(canvas) {
    if (canvas.width !== this.image.width) canvas.width = this.image.width;
    if (canvas.height !== this.image.height) canvas.height = this.image.height;
    canvas.getContext("2d")?.putImageData(this.image, 0, 0);
  }

  /** @param {HTMLCanvasElement} canvas @param {(Uint8Array | Float64Array)[]} planes */
  paintPlanes(canvas, planes) {
    const [red, green = red, blue = red] = planes;
    const bytes = this.image.data,
      alpha = this.alpha;
    for (let i = 0; i < red.length; i++) {
      bytes[4 * i] = red[i];
      bytes[4 * i + 1] = green[i];
      bytes[4 * i + 2] = blue[i];
      bytes[4 * i + 3] = alpha ? alpha[i] : 255;
    }
    this.show(canvas);
  }

  /** @param {HTMLCanvasElement} canvas */
  paintOriginal(canvas) {
    this.paintPlanes(
      canvas,
      this.channels.map(({ source }) => source),
    );
  }

  /** @param {HTMLCanvasElement} canvas */
  paintSum(canvas) {
    this.paintPlanes(
      canvas,
      this.channels.map(({ sum }) => sum),
    );
  }

  /**
   * Paints the newest layer, and returns its peak over all channels, as a share of white.
   * @param {HTMLCanvasElement} canvas @param {number} channel
   */
  paintLayer(canvas, channel) {
    const k = this.rank - 1;
    const peak = Math.max(
      ...this.channels.map(
        ({ left, right }) => largestMagnitude(left[k]) * largestMagnitude(right[k]),
      ),
    );
    /**
     * Strength goes by the square root, as in layer-K.png.
     * @param {Float32Array} vector
     */
    const roots = (vector) => vector.map((value) => Math.sign(value) * Math.sqrt(Math.abs(value)));
    const u = roots(this.channels[channel].left[k]),
      v = roots(this.channels[channel].right[k]);
    const pixels = new Uint32Array(this.image.data.buffer),
      palette = this.palette;
    for (let y = 0, at = 0; y < u.length; y++) {
      const gain = peak > 0 ? (255 * u[y]) / Math.sqrt(peak) : 0;
      for (let x = 0; x < v.length; x++) pixels[at++] = palette[(gain * v[x] + 255.5) | 0];
    }
    this.show(canvas);
    return peak;
  }

  /**
   * Paints what the layers leave out, and returns the share of white that gets full strength. That
   * is the same at every rank, so that the residual is seen to fade.
   * @param {HTMLCanvasElement} canvas @param {number} channel
   */
  paintResidual(canvas, channel) {
    const gain = 5;
    const { source, sum } = this.channels[channel];
    const pixels = new Uint32Array(this.image.data.buffer),
      palette = this.palette;
    for (let i = 0; i < pixels.length; i++) {
      const step = gain * (source[i] - sum[i]) + 255.5;
      pixels[i] = palette[step < 0 ? 0 : step > 510 ? 510 : step | 0];
    }
    this.alpha?.forEach((alpha, i) => {
      this.image.data[4 * i + 3] = alpha;
    });
    this.show(canvas);
    return 1 / gain;
  }
}
