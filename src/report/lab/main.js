/** Starts the page that `analyze` writes. */
import { readData } from "./data.js";
import { Lab } from "./lab.js";
import { element } from "./page.js";

new Lab(readData(element("data").textContent ?? ""));
