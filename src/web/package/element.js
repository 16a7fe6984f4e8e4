/** Defines `<svdz-img src alt>`. It shows its file in an ordinary `<img>` in its shadow tree. */
import { bitmapOf } from "./bitmap.js";
import { decode } from "./index.js";

/** The inner picture takes the element's size where it has one, and otherwise gives it one. */
const STYLE = `
  :host { display: inline-block; }
  :host([hidden]) { display: none; }
  img { display: block; width: 100%; height: 100%; object-fit: inherit; object-position: inherit;
        image-rendering: inherit; border-radius: inherit; }`;

const DECODED = ["src", "rank", "frame", "fit"], PASSED_ON = ["alt", "width", "height"];

/** A server that renders pages has no HTMLElement, and may still import this file. */
const Base = globalThis.HTMLElement ?? Object;

/** Fires `load`, or `error` with the cause in the event's `error`. */
export class SvdzImage extends Base {
  static observedAttributes = [...DECODED, ...PASSED_ON];

  #image = document.createElement("img");
  #size = new CSSStyleSheet();
  /** @type {AbortController | undefined} Stands for the attributes as they now are. */
  #loading;
  /** @type {{ url: string, bytes: ArrayBuffer } | undefined} */
  #fetched;

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" }), style = new CSSStyleSheet();
    style.replaceSync(STYLE);
    root.adoptedStyleSheets = [style, this.#size];
    root.append(this.#image);
    this.#image.part.add("image");
  }

  get src() { return this.getAttribute("src") ?? ""; }
  set src(value) { this.setAttribute("src", value); }
  get alt() { return this.getAttribute("alt") ?? ""; }
  set alt(value) { this.setAttribute("alt", value); }
  get naturalWidth() { return this.#image.naturalWidth; }
  get naturalHeight() { return this.#image.naturalHeight; }

  /** @param {string} name @param {string | null} before @param {string | null} value */
  attributeChangedCallback(name, before, value) {
    if (DECODED.includes(name)) {
      this.#loading?.abort();
      this.#loading = new AbortController();
      this.#load(this.#loading.signal);
      return;
    }
    if (value === null) this.#image.removeAttribute(name);
    else this.#image.setAttribute(name, value);
    const sides = ["width", "height"].filter((side) => this.#number(side) > 0);
    const rules = sides.map((side) => `${side}: ${this.#number(side)}px;`);
    this.#size.replaceSync(`:host { ${rules.join(" ")} }`);
  }

  /** @param {string} name */
  #number(name) {
    return Number(this.getAttribute(name));
  }

  /** @param {AbortSignal} signal */
  async #fetch(signal) {
    const url = new URL(this.src, document.baseURI).href;
    if (this.#fetched?.url !== url) {
      const response = await fetch(url, { signal });
      if (!response.ok) throw new Error(`${url} gave the status ${response.status}`);
      this.#fetched = { url, bytes: await response.arrayBuffer() };
    }
    return this.#fetched.bytes;
  }

  /** @param {Blob} bitmap */
  async #show(bitmap) {
    const url = this.#image.src = URL.createObjectURL(bitmap);
    await this.#image.decode().finally(() => URL.revokeObjectURL(url));
  }

  /** @param {AbortSignal} signal */
  async #load(signal) {
    await null; // Attributes that change together make one load.
    try {
      signal.throwIfAborted();
      if (!this.src) return this.#image.removeAttribute("src");
      const bytes = await this.#fetch(signal);
      signal.throwIfAborted();
      const [rank, frame, fit] = ["rank", "frame", "fit"].map((name) => this.#number(name));
      const picture = await decode(bytes, { rank, frame: frame || undefined, fit });
      signal.throwIfAborted();
      await this.#show(bitmapOf(picture));
      signal.throwIfAborted();
      this.dispatchEvent(new Event("load"));
    } catch (error) {
      if (signal.aborted) return;
      this.#fetched = undefined;
      this.#image.src = ""; // A broken picture shows its alt.
      const message = error instanceof Error ? error.message : String(error);
      this.dispatchEvent(new ErrorEvent("error", { error, message }));
    }
  }
}

if (globalThis.customElements && !customElements.get("svdz-img")) {
  customElements.define("svdz-img", SvdzImage);
}
