/** The buttons that save files. */
import { errorText, percent, rounded, whole } from "../../report/lab/numbers.js";
import { element, input, say } from "../../report/lab/page.js";
import { runJob, showMessage } from "./jobs.js";

/** @typedef {Omit<import("./jobs.js").Request, "source">} Task */

/** @param {Blob} file @param {string} name */
function download(file, name) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(file),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {string} target @param {import("./jobs.js").Result} result */
function showBytes(target, { file, facts }) {
  element("saved").hidden = false;
  say("saved-title", `Saved .svdz, ${target}`);
  say("saved-bytes", `${whole(file.size)} bytes`);
  const ratio = facts.rank ? `storage ratio ${percent(facts.storageRatio, 1)}, ` : "";
  say(
    "saved-note",
    `${rounded((100 * file.size) / facts.rawBytes, 3)}% of the raw bytes; ` +
      `at full size, ${ratio}error ${errorText(facts.error)}`,
  );
}

/**
 * The plot marks a positive target. For 0, any under the last error that is not 0 will do.
 * @param {import("../../report/lab/lab.js").Lab} lab
 */
function plottedError({ target, data }) {
  return (
    target.error || 10 ** Math.floor(Math.log10(data.figures.relative[target.rank - 2] ?? 1) - 1)
  );
}

export class Saving {
  /** @type {import("./sources.js").Source | undefined} */
  source;

  /** @param {import("../../report/lab/lab.js").Lab} lab */
  constructor(lab) {
    this.lab = lab;
    // Each gives the ending of a name, a task, and for a .svdz file its target in words.
    /** @type {Record<string, () => [string, Task, string?]>} */
    const buttons = {
      "save-rank": () => [`-rank-${lab.rank}.png`, { task: "rank", rank: lab.rank }],
      "save-layer": () => [`-layer-${lab.rank}.png`, { task: "layer", rank: lab.rank }],
      "save-plot": () => ["-spectrum.svg", { task: "plot", error: plottedError(lab) }],
      "save-full": () => [".png", { task: "full" }],
      "save-at-rank": () => [
        `-rank-${lab.rank}.svdz`,
        { task: "container", rank: lab.rank },
        `rank ${lab.rank}`,
      ],
      "save-under-error": () => [
        `-error-${Number(lab.target.error.toPrecision(6))}.svdz`,
        { task: "container", error: lab.target.error },
        this.errorWords,
      ],
      "save-default": () => [".svdz", { task: "container" }, "default quality"],
    };
    for (const [id, choose] of Object.entries(buttons))
      element(id).addEventListener("click", () => this.save(...choose()));
    addEventListener("render", () => this.label());
    document.querySelector(".figures")?.append(element("saved"));
  }

  get errorWords() {
    return this.lab.target.error ? `under ${this.lab.target.label} error` : "without error";
  }

  label() {
    say("save-rank", `Rank ${this.lab.rank} picture`);
    say("save-layer", `Layer ${this.lab.rank}`);
    say("save-at-rank", `at rank ${this.lab.rank}`);
    say("save-under-error", this.errorWords);
    input("save-under-error").disabled = input("jump").disabled;
  }

  /** @param {import("./sources.js").Source} source @param {number} frames */
  offer(source, frames) {
    this.source = source;
    const frame = source.kind === "container" && frames > 1 ? `-frame-${source.frame}` : "";
    this.stem = [...source.name.replace(/\.\w{1,5}$/, "")].slice(0, 50).join("") + frame;
    element("containers").hidden = source.kind === "matrix";
    element("save-full").hidden = source.kind !== "container";
    element("saved").hidden = true;
    this.label();
  }

  /** @param {string} ending @param {Task} task @param {string} [target] */
  save(ending, task, target) {
    const { source } = this,
      name = this.stem + ending;
    if (!source) return;
    runJob(
      `${name} can't be made`,
      () => ({ source, ...task }),
      (result) => {
        download(result.file, name);
        if (target) showBytes(target, result);
        if (result.facts.hasLocation && (target || task.task === "full")) {
          showMessage(`${name} keeps the metadata of ${source.name}, which holds a location.`);
        }
      },
    );
  }
}
