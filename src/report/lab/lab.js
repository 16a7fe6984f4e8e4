import { Chart } from "./charts.js";
import { clamp, errorText, percent, rounded, whole } from "./numbers.js";
import { element, input, make, say } from "./page.js";
import { Panels } from "./panels.js";

const CHANNEL_NAMES = ["red", "green", "blue"],
  LISTED_VALUES = 8;

/** The controls, and all that follows them. It shows one analysis at a time. */
export class Lab {
  rank = 1;
  /** @type {import("./charts.js").Target} */
  target = { error: 0, label: "", rank: 1 };
  timer = 0;
  untouched = true;
  spectrumChart = new Chart(element("spectrum"), (rank) => this.choose(rank));
  errorChart = new Chart(element("errors"), (rank) => this.choose(rank));

  /** @param {import("./data.js").Data} data */
  constructor(data) {
    this.data = data;
    this.panels = new Panels(data);
    input("target").value = String(Number((100 * data.target).toPrecision(12)));
    this.listen();
    this.begin();
  }

  /** @param {import("./data.js").Data} data */
  replace(data) {
    this.data = data;
    this.panels = new Panels(data);
    this.begin();
  }

  begin() {
    const { data } = this;
    this.pause();
    input("rank").max = String(data.storedRank);
    say("rank-limit", data.storedRank);
    element("channels").hidden = data.channels === 1;
    element("psnr-figure").hidden = !data.isPicture;
    this.describe();
    this.setTarget(data.target);
    this.readTarget();
    this.rank = Math.min(this.target.rank, data.storedRank);
    this.untouched = true;
    this.render();
  }

  describe() {
    const { data } = this;
    const kind = !data.isPicture
      ? ""
      : data.channels > 1
        ? " for each of red, green and blue"
        : " of grey levels";
    say("shape", `m × n = ${data.rows} × ${data.columns}: a matrix${kind}`);
    for (const note of document.querySelectorAll(".pooled"))
      note.toggleAttribute("hidden", data.channels === 1);
    const limits = [];
    if (data.storedRank < data.count) {
      limits.push(`This page holds the pictures up to rank ${data.storedRank} of ${data.count}.`);
    }
    if (data.width < data.columns || data.height < data.rows) {
      limits.push(
        `The pictures come from shrunken factors, ${data.width} pixels wide and ` +
          `${data.height} high, which smooths away fine error. ` +
          "The figures and plots are those of the full size.",
      );
    }
    if (this.panels.pictures.alpha) limits.push("Fully transparent pixels count as black.");
    if (!data.isPicture) {
      limits.push(
        `Black is ${rounded(data.black, 4)} and white is ${rounded(data.black + data.range, 4)}.`,
      );
    }
    say("limits", limits.join(" "));
  }

  showFigures() {
    const {
        rank,
        data: { figures, spectra, rows, columns },
      } = this,
      k = rank - 1;
    say("rank-value", rank);
    say("rank-error", errorText(figures.relative[k]));
    say("relative", errorText(figures.relative[k]));
    say(
      "relative-note",
      spectra.length === 1
        ? "‖A − Aₖ‖ / ‖A‖"
        : spectra
            .map(({ relative }, c) => `${CHANNEL_NAMES[c]}\u00a0${percent(relative[k], 1)}`)
            .join(", "),
    );
    say("frobenius", figures.frobenius[k] ? figures.frobenius[k].toPrecision(5) : "0");
    say("energy", percent(figures.energy[k], 2));
    say("psnr", Number.isFinite(figures.psnr[k]) ? `${figures.psnr[k].toFixed(2)} dB` : "exact");
    say("storage", percent(figures.storage[k], 1));
    say(
      "numbers",
      `k(m + n + 1) = ${whole(rank * (rows + columns + 1))} of mn = ${whole(rows * columns)}`,
    );
  }

  /**
   * The first value, and those around the rank.
   * @param {Float64Array} sigma
   */
  listValues(sigma) {
    const first = clamp(
      this.rank - LISTED_VALUES / 2 + 1,
      1,
      Math.max(sigma.length - LISTED_VALUES + 1, 1),
    );
    const items = Array.from({ length: Math.min(LISTED_VALUES, sigma.length) }, (_, i) => {
      const k = i ? first + i : 1;
      const item = make(
        "li",
        make("i", "σ"),
        make("sub", String(k)),
        ` = ${rounded(sigma[k - 1], 5)}`,
      );
      item.classList.toggle("kept", k <= this.rank);
      item.classList.toggle("newest", k === this.rank);
      return item;
    });
    element("values").replaceChildren(...items);
  }

  showBeyond() {
    const {
      rank,
      data: { storedRank, mostRank },
    } = this;
    element("beyond").hidden = rank <= storedRank;
    document.body.classList.toggle("stale", rank > storedRank);
    const advice =
      rank <= mostRank
        ? `For a page with rank ${rank}, run svdimg analyze with --rank ${rank} and -o.`
        : `No page holds over ${mostRank} layers of this, but svdimg analyze with ` +
          `--rank ${rank} and -o draws rank-${rank}.png.`;
    say(
      "beyond",
      `The figures and plots are for rank ${rank}, but the pictures stop at rank ` +
        `${storedRank}. ${advice}`,
    );
  }

  /** The channel of the layer, the residual and the spectrum. */
  get channel() {
    return this.data.channels > 1 ? CHANNEL_NAMES.findIndex((name) => input(name).checked) : 0;
  }

  render() {
    const { rank, target, channel, data } = this,
      { sigma } = data.spectra[channel];
    input("rank").value = String(rank);
    this.showFigures();
    this.listValues(sigma);
    this.panels.show(Math.min(rank, data.storedRank), channel, input("residual").checked);
    this.showBeyond();
    for (const name of document.querySelectorAll(".of-channel")) {
      name.textContent = data.channels > 1 ? ` of ${CHANNEL_NAMES[channel]}` : "";
    }
    const mark = `${target.error ? `under ${target.label}` : "exact"} from k = ${target.rank}`;
    this.spectrumChart.drawSpectrum(
      sigma,
      rank,
      target,
      data.channels > 1 ? `all channels together: ${mark}` : mark,
    );
    this.errorChart.drawErrors(data.figures.relative, rank, target);
    dispatchEvent(new Event("render"));
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = 0;
    say("play", "Play");
  }

  /** @param {number} rank */
  choose(rank) {
    this.pause();
    this.rank = clamp(rank, 1, this.data.count);
    this.untouched = false;
    this.render();
  }

  /** Past this, a layer is empty or not in the page. */
  get lastPlayed() {
    const filled = this.data.spectra.map(({ sigma }) => sigma.filter((value) => value > 0).length);
    return Math.min(Math.max(...filled), this.data.storedRank);
  }

  /**
   * Lingers on the first layers, which change the picture most.
   * @param {number} rank
   */
  playFrom(rank) {
    this.choose(rank);
    if (rank >= this.lastPlayed) return;
    this.timer = window.setTimeout(
      () => this.playFrom(rank + 1),
      40 + (700 / Math.sqrt(rank)) * 0.97 ** rank,
    );
    say("play", "Pause");
  }

  /**
   * A target of 0 asks for the exact picture.
   * @param {number} error
   */
  setTarget(error) {
    const label = `${rounded(100 * error, 6)}%`;
    const rank = this.data.figures.relative.findIndex((value) => value < error || value === 0) + 1;
    this.target = { error, label, rank };
    say("jump", `Jump to rank ${rank}, the smallest ${error ? `under ${label}` : "that is exact"}`);
  }

  readTarget() {
    const error = input("target").valueAsNumber / 100,
      valid = error === 0 || (error > 1e-100 && error < 1);
    input("target").setAttribute("aria-invalid", String(!valid));
    input("jump").disabled = !valid;
    if (valid) this.setTarget(error);
    else say("jump", "Give a target from 0 to under 100%");
  }

  listen() {
    const render = () => this.render();
    element("rank").addEventListener("input", () => this.choose(input("rank").valueAsNumber));
    element("fewer").addEventListener("click", () => this.choose(this.rank - 1));
    element("more").addEventListener("click", () => this.choose(this.rank + 1));
    element("play").addEventListener("click", () => {
      if (this.timer) this.pause();
      else this.playFrom(this.untouched || this.rank >= this.lastPlayed ? 1 : this.rank + 1);
    });
    element("aim").addEventListener("submit", (event) => {
      event.preventDefault();
      this.choose(this.target.rank);
    });
    element("target").addEventListener("input", () => {
      this.readTarget();
      this.render();
    });
    element("channels").addEventListener("change", render);
    element("residual").addEventListener("change", render);
    addEventListener("resize", render);
    addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const isTyping =
        event.target instanceof Element &&
        event.target.matches("textarea, [type=number], [type=radio]");
      if (!step || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.choose(this.rank + step);
    });
  }
}
