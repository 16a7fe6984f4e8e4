/** Reads a matrix as people type it: in lines, with slashes, or as MATLAB and Python print one. */

const MOST_LINES = 100,
  NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** @param {string} cell @param {number} row @param {number} column */
function readEntry(cell, row, column) {
  const text = cell.replaceAll("−", "-");
  if (NUMBER.test(text) && Number.isFinite(Number(text))) return Number(text);
  const fault = cell ? `“${cell.slice(0, 20)}” is not a number` : "the entry is missing";
  const hint = cell.includes("/") ? "; a slash ends a row only between spaces" : "";
  throw new Error(`in row ${row + 1}, column ${column + 1}, ${fault}${hint}`);
}

/** @param {string} text */
function splitRows(text) {
  const bare = text
    .replace(/\]\s*,?\s*\[/g, "\n")
    .replace(/[[\]]/g, " ")
    .trim();
  // Where lines end the rows, a semicolon inside one parts entries, as in a European table.
  const ends = bare.includes("\n") ? /[;,]? *\r?\n/ : /;|\s\/\s/;
  return bare.split(ends).filter((row) => row.trim());
}

/** @param {string} text */
export function readMatrix(text) {
  const lines = splitRows(text).map((line) => line.replace(/^ +|[ ;]+$/g, ""));
  if (!lines.length) throw new Error("there are no numbers");
  if (lines.some((line) => /\d,\d/.test(line) && /[\d.][\s;]+[^\s,]/.test(line))) {
    throw new Error("a comma could be a decimal mark here; write decimals with a point, as 1.5");
  }
  const rows = lines.map((line, y) =>
    line.split(/ *[,;\t] *|\s+/).map((cell, x) => readEntry(cell, y, x)),
  );
  const ragged = rows.findIndex((row) => row.length !== rows[0].length);
  if (ragged > 0) {
    throw new Error(
      `row 1 has ${rows[0].length} entries, but row ${ragged + 1} has ` + `${rows[ragged].length}`,
    );
  }
  if (Math.max(rows.length, rows[0].length) > MOST_LINES) {
    throw new Error(`the limit here is ${MOST_LINES} rows and ${MOST_LINES} columns`);
  }
  return rows;
}
