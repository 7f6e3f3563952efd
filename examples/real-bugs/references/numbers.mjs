/** @type {(x: number, digits: number) => string} */
export const toFixed = (x, digits) => x.toFixed(digits);
