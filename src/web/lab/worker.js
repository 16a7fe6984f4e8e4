/** Does all the slow work, one request at a time. jobs.js sends them. */
import { readBytes, readData } from "../../report/lab/data.js";
import { checkForDamage } from "./damage.js";
import { Engine } from "./engine.js";
import { checkSize } from "./limits.js";
import { packPng } from "./png.js";
import { WASM_TEXT } from "./wasm.js";

/** A phone's canvas is too small for a photo. */
const STRIP_PIXELS = 2 ** 21;

let stage = "",
  told = 0;

/** @param {number} done */
function tell(done) {
  if (done > 0 && done < told + 0.01) return;
  told = done;
  postMessage({ stage, done });
}

/** @param {string} name */
function beginStage(name) {
  stage = name;
  tell(0);
}

const started = Engine.start(readBytes(WASM_TEXT), tell);

/** What the engine holds. */
let held = { id: 0, isAnalysed: false };

/** @param {Engine} engine @param {Blob} file */
async function readPicture(engine, file) {
  checkForDamage(new Uint8Array(await file.arrayBuffer()), (bytes) => engine.checksum(bytes));
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error("the picture is damaged, or of a kind that this browser doesn't read");
  });
  const { width, height } = bitmap,
    rows = Math.min(Math.ceil(STRIP_PIXELS / width), height);
  const strip = new OffscreenCanvas(width, rows).getContext("2d", { willReadFrequently: true });
  strip.globalCompositeOperation = "copy";
  engine.call("begin_picture", width, height);
  for (let top = 0; top < height; top += rows) {
    strip.drawImage(bitmap, 0, -top);
    engine.give(strip.getImageData(0, 0, width, rows).data);
    engine.call("add_rows", top, Math.min(rows, height - top));
    tell(top / height);
  }
  bitmap.close();
  engine.call("end_picture");
}

/** @param {Engine} engine @param {import("./sources.js").Source} source */
async function open(engine, source) {
  if (held.id === source.id) return;
  held = { id: 0, isAnalysed: false };
  beginStage("Reading");
  if (source.kind === "matrix") {
    engine.give(new Uint8Array(Float64Array.from(source.rows.flat()).buffer));
    engine.call("open_matrix", source.rows.length, source.rows[0].length);
  } else if (source.kind === "picture") {
    await readPicture(engine, source.file);
  } else {
    engine.give(new Uint8Array(await source.file.arrayBuffer()));
    engine.call("inspect_container");
    checkSize(engine.facts().width, engine.facts().height);
    engine.call("open_container", source.frame);
  }
  held.id = source.id;
}

/** @param {Engine} engine */
function analyse(engine) {
  if (held.isAnalysed) return;
  beginStage("Finding the singular values");
  engine.call("find_values");
  beginStage("Finding the layers");
  engine.call("find_layers");
  held.isAnalysed = true;
}

/** @param {Engine} engine @param {string} name @param {number[]} values */
function makePng(engine, name, ...values) {
  beginStage("Writing the picture");
  return packPng(engine.make(name, ...values), (bytes) => engine.checksum(bytes));
}

/** @param {Engine} engine @param {import("./jobs.js").Request} request */
async function answer(engine, { source, task, rank = -1, error = -1 }) {
  await open(engine, source);
  if (task === "full") return { file: await makePng(engine, "write_picture_file") };
  if (task === "container") {
    beginStage("Compressing at full size");
    const bytes = engine.make("write_container", rank, error);
    return { file: new Blob([bytes], { type: "application/octet-stream" }) };
  }
  analyse(engine);
  if (task === "explore")
    return { data: readData(new TextDecoder().decode(engine.make("write_lab_data"))) };
  if (task !== "plot") return { file: await makePng(engine, `write_${task}`, rank) };
  engine.give(new TextEncoder().encode(`${source.name}\0`));
  return { file: new Blob([engine.make("write_plot", error)], { type: "image/svg+xml" }) };
}

addEventListener("message", async ({ data: request }) => {
  try {
    const engine = await started,
      made = await answer(engine, request);
    postMessage({ result: { ...made, facts: engine.facts() } });
  } catch (error) {
    postMessage({ failure: error instanceof Error ? error.message : String(error) });
  }
});
