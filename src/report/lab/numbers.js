/** Numbers as the page writes them. */

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {Float32Array | Float64Array} values */
export function largestMagnitude(values) {
  let most = 0;
  for (const value of values) most = Math.max(most, Math.abs(value));
  return most;
}

/** @param {number} share @param {number} decimals */
export const percent = (share, decimals) => `${(100 * share).toFixed(decimals)}%`;

/** @param {number} number */
export const whole = (number) => number.toLocaleString("en");

/**
 * With no zeros at its end, and a real minus sign.
 * @param {number} value @param {number} digits
 */
export function rounded(value, digits) {
  const near = Number(value.toPrecision(digits)),
    size = Math.abs(near);
  const text = size && (size < 1e-4 || size >= 1e7) ? near.toExponential() : String(near);
  return text.replace("e+", "e").replaceAll("-", "−");
}

/** @param {number} share */
export const errorText = (share) =>
  share < 0.01 ? `${rounded(100 * share, 3)}%` : percent(share, 2);
