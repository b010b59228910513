/** @typedef {Node | string | false | null} Child */

/**
 * Makes an element. Strings become text nodes, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 */
export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child) => child !== false && child !== null));
  return element;
}

/**
 * Gives an element a tooltip.
 * @param {string} text
 * @param {HTMLElement} element
 */
export function titled(text, element) {
  element.title = text;
  return element;
}

/**
 * @param {string} caption
 * @param {...Child} children
 */
export function figure(caption, ...children) {
  return el("figure", "", el("figcaption", "", caption), ...children);
}

/**
 * Says inside a picture that it is not the whole, if so.
 * @param {number} shown
 * @param {number} total
 * @param {string} noun
 */
export function partial(shown, total, noun) {
  return shown < total && el("p", "cut", `Showing ${shown.toLocaleString("en")} of ${total.toLocaleString("en")} ${noun}.`);
}

/** @param {[swatchClass: string, label: string][]} entries */
export function legend(entries) {
  return el("ul", "legend", ...entries.map(([swatch, label]) => el("li", "", el("i", swatch), label)));
}

/**
 * The class that colours the nth thing. Colours repeat, so each thing is also labelled.
 * @param {number} index
 */
export function hue(index) {
  return `hue${index % 7}`;
}

/** Returns a function that gives each name a hue, in order of appearance. */
export function palette() {
  /** @type {Map<string, string>} */
  const hues = new Map();
  return (/** @type {string} */ name) => {
    const chosen = hues.get(name) ?? hue(hues.size);
    hues.set(name, chosen);
    return chosen;
  };
}
