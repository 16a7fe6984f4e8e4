/** Starts the lab that stands alone, and opens what the user gives it. */
import { readBytes } from "../../report/lab/data.js";
import { Lab } from "../../report/lab/lab.js";
import { element, input, say } from "../../report/lab/page.js";
import { cancelJob, runJob } from "./jobs.js";
import { Saving } from "./saving.js";
import { sourceOf, sourceOfFile, sourceOfText } from "./sources.js";

/** @type {Saving | undefined} It knows the lab, and the source that is on show. */
let saving;

/** @param {import("./jobs.js").Result} result @param {import("./jobs.js").Request} request */
function showSource({ data, facts }, { source }) {
  document.body.classList.add("ready");
  if (saving) saving.lab.replace(data);
  else saving = new Saving(new Lab(data));
  saving.offer(source, facts.frames);
  say("name", source.name);
  document.title = `${source.name} · svdimg lab`;
  element("working").hidden = facts.width === data.columns && facts.height === data.rows;
  say(
    "working",
    `The picture is ${facts.width} pixels wide and ${facts.height} high. The figures are for a ` +
      `working size, ${data.columns} wide and ${data.rows} high.`,
  );
  element("frames").hidden = facts.frames === 1;
  input("frame").max = String(facts.frames);
  input("frame").value = String(source.kind === "container" ? source.frame : 1);
  say("frame-count", facts.frames);
}

/**
 * @param {string} name
 * @param {() => import("./sources.js").Source | Promise<import("./sources.js").Source>} read
 */
function explore(name, read) {
  runJob(
    `${name} can't be opened`,
    async () => ({ source: await read(), task: "explore" }),
    showSource,
  );
}

/** @param {File | undefined} file */
function exploreFile(file) {
  if (file) explore(file.name, () => sourceOfFile(file));
}

/** @param {HTMLImageElement} sample */
function exploreSample(sample) {
  exploreFile(new File([readBytes(sample.src.split(",")[1])], sample.dataset.name ?? ""));
}

function exploreTyped() {
  explore("The matrix", () => sourceOfText(input("typed").value));
}

/** @param {boolean} shown */
function showEditor(shown) {
  element("editor").hidden = !shown;
  element("type").setAttribute("aria-expanded", String(shown));
}

function listenForFiles() {
  element("pick").addEventListener("click", () => input("file").click());
  element("file").addEventListener("change", () => {
    exploreFile(input("file").files?.[0]);
    input("file").value = ""; // or the same file could not be picked again
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dropping");
    if (event.target !== element("typed") || event.dataTransfer?.files.length)
      event.preventDefault();
    exploreFile(event.dataTransfer?.files[0]);
  });
  document.addEventListener("paste", ({ clipboardData, target }) => {
    // A spreadsheet copies a picture of its cells beside their text.
    const text = clipboardData?.getData("text/plain") ?? "",
      file = clipboardData?.files[0];
    const isNumbers = /^[^a-df-z]*$/i.test(text) && /\d/.test(text);
    if (!isNumbers) return exploreFile(file);
    if (target instanceof Element && target.matches("textarea, [type=number]")) return;
    input("typed").value = text;
    showEditor(true);
    exploreTyped();
  });
}

function listenToButtons() {
  for (const sample of element("samples").querySelectorAll("img")) {
    sample.parentElement?.addEventListener("click", () => exploreSample(sample));
  }
  element("type").addEventListener("click", () => {
    showEditor(element("editor").hidden);
    input("typed").focus();
  });
  element("decompose").addEventListener("click", exploreTyped);
  element("frame").addEventListener("change", () => {
    const source = saving?.source,
      frame = input("frame").valueAsNumber;
    if (source?.kind !== "container" || !input("frame").reportValidity()) return;
    explore(source.name, () => sourceOf(source.name, { ...source, frame }));
  });
  element("cancel").addEventListener("click", cancelJob);
  element("dismiss").addEventListener("click", cancelJob);
}

listenForFiles();
listenToButtons();
exploreSample(element("samples").getElementsByTagName("img")[0]);
