/** Hands work to the worker, and shows its progress and its failures. */
import { element, say } from "../../report/lab/page.js";

/**
 * A request names its source, which the worker reads again if it holds another. So the worker can
 * be stopped at any time, and nothing is lost.
 * @typedef {object} Request
 * @property {import("./sources.js").Source} source
 * @property {"explore" | "rank" | "layer" | "plot" | "container" | "full"} task
 * @property {number} [rank]
 * @property {number} [error]
 *
 * @typedef {object} Result Exploring gives the data, and every other task the file.
 * @property {import("./engine.js").Facts} facts
 * @property {import("../../report/lab/data.js").Data} data
 * @property {Blob} file
 */

const WORKER_URL = URL.createObjectURL(
  new Blob([element("data").textContent ?? ""], { type: "text/javascript" }),
);

/** @type {Worker | null} */
let worker = null;

/** @type {object | null} Stands for the job that is running. */
let running = null;

function stopWorker() {
  worker?.terminate();
  worker = null;
}

/** @param {string} stage @param {number} done */
function showProgress(stage, done) {
  say("stage", `${stage}…`);
  element("progress").setAttribute("value", String(done));
}

/** @param {Request} request @returns {Promise<Result>} */
function ask(request) {
  const asked = (worker ??= new Worker(WORKER_URL));
  return new Promise((resolve, reject) => {
    asked.onerror = () => reject(new Error("this browser can't run the lab"));
    asked.onmessage = ({ data: { result, failure, stage, done } }) => {
      if (result) resolve(result);
      else if (stage) showProgress(stage, done);
      else reject(new Error(failure));
    };
    asked.postMessage(request);
  });
}

/** @param {object | null} job */
function setRunning(job) {
  running = job;
  element("work").hidden = !job;
  element("saving").toggleAttribute("disabled", Boolean(job));
}

/** Ends any job, and takes away any message. */
export function cancelJob() {
  if (running) stopWorker();
  setRunning(null);
  element("trouble").hidden = true;
}

/** @param {string} message */
export function showMessage(message) {
  element("trouble").hidden = false;
  say("message", message);
}

/**
 * Runs in place of any job that is still running.
 * @param {string} excuse What a message says before the cause of a failure.
 * @param {() => Request | Promise<Request>} prepare
 * @param {(result: Result, request: Request) => void} finish
 */
export async function runJob(excuse, prepare, finish) {
  cancelJob();
  const job = {},
    focused = document.activeElement;
  setRunning(job);
  showProgress("Starting", 0);
  try {
    const request = await prepare();
    const result = running === job && (await ask(request));
    if (result && running === job) finish(result, request);
  } catch (error) {
    if (running !== job) return;
    stopWorker();
    showMessage(`${excuse}: ${error instanceof Error ? error.message : error}.`);
  }
  if (running !== job) return;
  setRunning(null);
  // A button loses the focus while it is disabled.
  if (focused instanceof HTMLElement && document.activeElement === document.body) {
    focused.focus({ preventScroll: true });
  }
}
