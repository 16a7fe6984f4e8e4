import { clamp } from "./numbers.js";

/**
 * @typedef {{ error: number, label: string, rank: number }} Target
 *
 * @typedef {object} Scale
 * @property {(value: number) => number} place from 0 to 1 along the axis
 * @property {[number, string | number][]} ticks values and their labels
 */

/**
 * The least of 1, 2 and 5 times a power of ten that cuts the span into at most five parts.
 * @param {number} span
 */
function roundStep(span) {
  const power = 10 ** Math.floor(Math.log10(span / 5));
  return power * ([1, 2, 5].find((multiple) => multiple * power * 5 >= span * 0.999999) ?? 10);
}

/** @param {number} step @param {number} most */
function multiples(step, most) {
  return Array.from({ length: Math.floor(most / step + 1e-9) + 1 }, (_, i) => i * step);
}

/** @param {number} exponent */
function powerOfTen(exponent) {
  if (Math.abs(exponent) < 4) return String(Number(`1e${exponent}`));
  return "10" + String(exponent).replace(/./g, (sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(sign)] ?? "⁻");
}

/** @param {number} count @returns {Scale & { rankAt: (place: number) => number, note: string }} */
function rankScale(count) {
  if (count > 100) {
    const from = Math.log(0.7),
      span = Math.log(count + 0.5) - from;
    return {
      place: (rank) => Math.max(Math.log(rank) - from, 0) / span,
      rankAt: (place) => Math.exp(from + place * span),
      ticks: multiples(1, Math.log10(count)).map((power) => [10 ** power, 10 ** power]),
      note: " (log scale)",
    };
  }
  const ranks = multiples(Math.max(roundStep(count), 1), count).map((rank) => Math.max(rank, 1));
  return {
    place: (rank) => (rank - 0.5) / count,
    rankAt: (place) => place * count + 0.5,
    ticks: [...new Set(ranks)].map((rank) => [rank, rank]),
    note: "",
  };
}

/**
 * Logarithmic, with a place for 0 at the bottom if any value needs it.
 * @param {Float64Array} sigma @returns {Scale}
 */
function sigmaScale(sigma) {
  const least = sigma.filter((value) => value > 0).at(-1) ?? 1;
  const low = Math.floor(Math.log10(least) - 0.05);
  const decades = Math.max(Math.ceil(Math.log10(sigma[0] || 1)) - low, 1);
  const start = sigma.at(-1) === 0 ? 0.16 : 0;
  /** @type {Scale["ticks"]} */
  const ticks = multiples(Math.ceil(decades / 6), decades).map((i) => [
    10 ** (low + i),
    powerOfTen(low + i),
  ]);
  return {
    place: (value) =>
      value > 0 ? start + ((1 - start) * (Math.log10(value) - low)) / decades : 0.04,
    ticks: start ? [[0, "0"], ...ticks] : ticks,
  };
}

/** @param {number} most @returns {Scale} */
function errorScale(most) {
  const step = roundStep(most),
    top = step * Math.ceil(most / step - 1e-9);
  return {
    place: (value) => value / top,
    ticks: multiples(step, top).map((value) => [value, `${Number((100 * value).toPrecision(6))}%`]),
  };
}

/** A plot against the rank, drawn at its size on the screen. Only numbers go into its markup. */
export class Chart {
  ranks = rankScale(1);
  values = errorScale(1);
  count = 1;
  box = { left: 0, right: 0, top: 0, bottom: 0 };

  /** @param {HTMLElement} svg @param {(rank: number) => void} onPick */
  constructor(svg, onPick) {
    this.svg = svg;
    /** @param {MouseEvent} event */
    const pick = (event) => {
      const across = event.clientX - svg.getBoundingClientRect().left,
        { left, right } = this.box;
      onPick(Math.round(this.ranks.rankAt((across - left) / (right - left))));
    };
    svg.addEventListener("click", pick);
    svg.addEventListener(
      "pointermove",
      (event) => event.buttons === 1 && event.pointerType === "mouse" && pick(event),
    );
    // A click needs its target to outlive the redrawing under a drag.
    this.content = svg.appendChild(document.createElementNS(svg.namespaceURI, "g"));
    this.content.setAttribute("pointer-events", "none");
  }

  /** @param {number} rank */
  x(rank) {
    return this.box.left + (this.box.right - this.box.left) * this.ranks.place(rank);
  }

  /** @param {number} value */
  y(value) {
    return this.box.bottom - (this.box.bottom - this.box.top) * this.values.place(value);
  }

  /**
   * Sets both scales, and returns the markup of the axes.
   * @param {number} count @param {Scale} values @param {string} label
   */
  axes(count, values, label) {
    const { width, height } = this.svg.getBoundingClientRect();
    // Paper has another width, and the plot scales to it.
    this.svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    const longest = Math.max(...values.ticks.map(([, text]) => String(text).length));
    const box = {
      left: Math.max(44, 12 + 8 * longest),
      right: width - 12,
      top: 22,
      bottom: height - 38,
    };
    Object.assign(this, { count, values, ranks: rankScale(count), box });
    const across = values.ticks.map(
      ([value, text]) =>
        `<path class="grid" d="M${box.left} ${this.y(value)}H${box.right}"/>
       <text x="${box.left - 7}" y="${this.y(value) + 4}" text-anchor="end">${text}</text>`,
    );
    const along = this.ranks.ticks.map(
      ([rank, text]) =>
        `<path class="grid" d="M${this.x(rank)} ${box.top}V${box.bottom + 4}"/>
       <text x="${this.x(rank)}" y="${box.bottom + 17}" text-anchor="middle">${text}</text>`,
    );
    return `${across.join("")}${along.join("")}
      <text x="${(box.left + box.right) / 2}" y="${height - 5}"
            text-anchor="middle">${label}${this.ranks.note}</text>`;
  }

  /**
   * The ranks from `first` to `last`, passing over those within a pixel of the one before.
   * @param {number} first @param {number} last
   */
  spaced(first, last) {
    const ranks = [];
    for (let rank = first, before = -Infinity; rank <= last; rank++) {
      if (rank < last && this.x(rank) - before < 1) continue;
      ranks.push(rank);
      before = this.x(rank);
    }
    return ranks;
  }

  /** @param {Float64Array} sigma @param {number} first @param {number} last @param {string} kind */
  bars(sigma, first, last, kind) {
    const ranks = this.spaced(first, last),
      { bottom } = this.box;
    const outlines = ranks.map((rank, i) => {
      const left = this.x(rank - 0.5),
        right = this.x((ranks[i + 1] ?? last + 1) - 0.5);
      const gap = right - left < 4 ? 0 : Math.min(0.08 * (right - left), 3);
      return `M${left + gap} ${bottom}V${this.y(sigma[rank - 1])}H${right - gap}V${bottom}z`;
    });
    return `<path class="${kind}" d="${outlines.join("")}"/>`;
  }

  /**
   * @param {Float64Array} errors @param {number} first @param {number} last
   * @param {string} kind
   */
  curve(errors, first, last, kind) {
    const points = this.spaced(first, last).map(
      (rank) => `${this.x(rank)},${this.y(errors[rank - 1])}`,
    );
    return `<polyline class="curve ${kind}" points="${points.join(" ")}"/>`;
  }

  /**
   * Writes beside a place, on the side with more room, and never past the plot's edge.
   * @param {string} words @param {number} x @param {number} y
   */
  label(words, x, y) {
    const text = document.createElementNS("http://www.w3.org/2000/svg", "text");
    text.textContent = words;
    text.setAttribute("class", "target-label");
    const length = this.content.appendChild(text).getComputedTextLength(),
      { left, right } = this.box;
    const start = x - left > right - x ? x - 6 - length : x + 6;
    text.setAttribute("x", String(clamp(start, 0, right - length)));
    text.setAttribute("y", String(y));
  }

  /**
   * @param {Float64Array} sigma @param {number} rank @param {Target} target
   * @param {string} mark
   */
  drawSpectrum(sigma, rank, target, mark) {
    const axes = this.axes(sigma.length, sigmaScale(sigma), "Layer k");
    const cut = this.x(target.rank + 0.5),
      { top, bottom } = this.box;
    this.content.innerHTML = `${axes}
      ${this.bars(sigma, 1, rank, "kept")}${this.bars(sigma, rank + 1, this.count, "dropped")}
      <path class="target" d="M${cut} ${top - 4}V${bottom}"/>`;
    this.label(mark, cut, top - 9);
  }

  /** @param {Float64Array} errors @param {number} rank @param {Target} target */
  drawErrors(errors, rank, target) {
    const axes = this.axes(
      errors.length,
      errorScale(Math.max(errors[0], target.error) || 1),
      "Rank k",
    );
    const level = this.y(target.error),
      { left, right } = this.box;
    this.content.innerHTML = `${axes}
      ${this.curve(errors, rank, this.count, "dropped")}${this.curve(errors, 1, rank, "")}
      <path class="target" d="M${left} ${level}H${right}"/>
      <circle cx="${this.x(rank)}" cy="${this.y(errors[rank - 1])}" r="5"/>`;
    this.label(`target ${target.label}`, right, level - 6);
  }
}
