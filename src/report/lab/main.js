const element = (id) => document.getElementById(id);
const say = (id, text) => { element(id).textContent = text; };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function readBytes(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function readNumbers(base64, Type) {
  const view = new DataView(readBytes(base64).buffer), size = Type.BYTES_PER_ELEMENT;
  const get = size === 4 ? view.getFloat32 : view.getFloat64;
  return new Type(view.byteLength / size).map((_, i) => get.call(view, i * size, data.littleEndian));
}

/** The stored table has a row for each rank: five figures, then each channel's singular value. */
function readFigures() {
  const table = readNumbers(data.figures, Float64Array), stride = 5 + data.channels;
  const [frobenius, relative, energy, psnr, storage, ...sigma] =
    Array.from({ length: stride }, (_, column) => table.filter((_, i) => i % stride === column));
  return { frobenius, relative, energy, psnr, storage, sigma };
}

const data = JSON.parse(element("data").textContent);
const count = Math.min(data.rows, data.columns);
const figures = readFigures();
const pictures = new Pictures(data, readBytes(data.source), readNumbers(data.layers, Float32Array));
const spectrumChart = new Chart(element("spectrum"), count, choose);
const errorChart = new Chart(element("errors"), count, choose);
const state = { rank: 1, target: null, timer: null, untouched: true };

const percent = (share, decimals) => `${(100 * share).toFixed(decimals)}%`;
const whole = (number) => number.toLocaleString("en");

function showFigures(rank) {
  const k = rank - 1;
  say("rank-value", rank);
  const relative = figures.relative[k];
  say("relative", relative < 0.01 ? `${Number((100 * relative).toPrecision(3))}%` : percent(relative, 2));
  say("frobenius", figures.frobenius[k] ? figures.frobenius[k].toPrecision(5) : "0");
  say("energy", percent(figures.energy[k], 2));
  if (data.isPicture) say("psnr", Number.isFinite(figures.psnr[k]) ? `${figures.psnr[k].toFixed(2)} dB` : "exact");
  say("storage", percent(figures.storage[k], 1));
  say("numbers", `k(m + n + 1) = ${whole(rank * (data.rows + data.columns + 1))} of mn = ${whole(data.rows * data.columns)}`);
}

function showPictures(rank, channel) {
  const drawn = Math.min(rank, data.storedRank), residual = element("residual").checked;
  pictures.moveTo(drawn);
  pictures.paintSum(element("sum"));
  const peak = residual ? pictures.paintResidual(element("detail"), channel)
                        : pictures.paintLayer(element("detail"), channel);
  const strongest = Number((peak * data.range).toPrecision(3));
  say("key-low", `−${strongest}`);
  say("key-high", `+${strongest}`);
  const [blue, dark, gold] = ["blue", "dark", "gold"].map((end) => `rgb(${data.ramps.map((ramp) => ramp[end])})`);
  const halfway = residual ? 25 : 12.5; // how far from the middle the colours reach half their strength
  element("key-ramp").style.background =
    `linear-gradient(to right, ${blue}, ${50 - halfway}%, ${dark}, ${50 + halfway}%, ${gold})`;
  say("sum-title", drawn === 1 ? "First layer" : `First ${drawn} layers`);
  for (const index of document.querySelectorAll(".drawn-rank")) index.textContent = drawn;
  element("layer-title").hidden = residual;
  element("residual-title").hidden = !residual;

  element("beyond").hidden = drawn === rank;
  document.body.classList.toggle("stale", drawn < rank);
  say("beyond", `The figures and plots are for rank ${rank}, but the pictures stop at rank ${drawn}, the ` +
    `last that this page holds. To see rank ${rank}, run svdimg analyze with --rank ${rank} and -o.`);
}

function render() {
  const { rank, target } = state;
  const channel = Number(document.querySelector("#channels :checked").value);
  element("rank").value = rank;
  showFigures(rank);
  showPictures(rank, channel);
  say("spectrum-title", `Singular values${data.channels > 1 ? ` of ${["red", "green", "blue"][channel]}` : ""}`);
  spectrumChart.drawSpectrum(figures.sigma[channel], rank, target);
  errorChart.drawErrors(figures.relative, rank, target);
}

function pause() {
  clearTimeout(state.timer);
  state.timer = null;
  say("play", "Play");
}

function choose(rank) {
  pause();
  state.rank = clamp(rank, 1, count);
  state.untouched = false;
  render();
}

/** Lingers on the first layers, which change the picture most. */
function playFrom(rank) {
  choose(rank);
  if (rank >= data.storedRank) return;
  state.timer = setTimeout(() => playFrom(rank + 1), 40 + 700 / Math.sqrt(rank) * 0.97 ** rank);
  say("play", "Pause");
}

function setTarget(error) {
  const label = `${Number((100 * error).toPrecision(6))}%`;
  state.target = { error, label, rank: figures.relative.findIndex((value) => value < error) + 1 };
  say("jump", `Jump to rank ${state.target.rank}, the smallest under ${label}`);
}

function readTarget() {
  const error = element("target").valueAsNumber / 100, valid = error > 1e-12 && error < 1;
  element("target").setAttribute("aria-invalid", !valid);
  element("jump").disabled = !valid;
  if (valid) setTarget(error);
  else say("jump", "Give a target between 0 and 100%");
  render();
}

function describe() {
  const kind = !data.isPicture ? "" : data.channels > 1 ? " for each of red, green and blue" : " of grey levels";
  say("shape", `m × n = ${data.rows} × ${data.columns}: a matrix${kind}`);
  const limits = [];
  if (data.storedRank < count) limits.push(`This page holds the pictures up to rank ${data.storedRank} of ${count}.`);
  if (data.width < data.columns || data.height < data.rows) {
    limits.push(`The pictures come from shrunken factors, ${data.width} pixels wide and ${data.height} high, ` +
      "which smooths away fine error. The figures and plots are those of the full size.");
  }
  if (!data.isPicture) {
    element("psnr").parentElement.remove();
    const entry = (value) => Number(value.toPrecision(4));
    limits.push(`Black is ${entry(data.black)} and white is ${entry(data.black + data.range)}.`);
  }
  say("limits", limits.join(" "));
}

function layOut() {
  element("rank").max = data.storedRank;
  say("rank-limit", data.storedRank);
  element("target").value = Number((100 * data.target).toPrecision(12));
  element("channels").hidden = data.channels === 1;
  // A sliver of a matrix is stretched, or there would be nothing to see.
  const shape = data.isPicture ? clamp(data.columns / data.rows, 1 / 3, 12) : clamp(data.columns / data.rows, 1, 3);
  document.body.style.setProperty("--shape", shape);
  document.body.classList.toggle("coarse", Math.min(data.width, data.height) <= 160);
}

function listen() {
  element("rank").addEventListener("input", (event) => choose(event.target.valueAsNumber));
  element("play").addEventListener("click", () => {
    if (state.timer) pause();
    else playFrom(state.untouched || state.rank >= data.storedRank ? 1 : state.rank + 1);
  });
  element("jump").addEventListener("click", () => choose(state.target.rank));
  element("target").addEventListener("input", readTarget);
  element("channels").addEventListener("change", render);
  element("residual").addEventListener("change", render);
  addEventListener("resize", render);
  addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const taken = event.altKey || event.ctrlKey || event.metaKey || event.target.matches("#target, [type=radio]");
    if (!step || taken) return;
    event.preventDefault();
    choose(state.rank > data.storedRank ? state.rank + step : Math.min(state.rank + step, data.storedRank));
  });
}

describe();
layOut();
listen();
pictures.paintOriginal(element("original"));
setTarget(data.target);
state.rank = Math.min(state.target.rank, data.storedRank);
render();
