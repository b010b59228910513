import { el, hue, legend, titled } from "./dom.js";
import { acrossAxis, percent, uprightAxis } from "./scale.js";

/**
 * @typedef {import("./scale.js").Scale} Scale
 * @typedef {{ x: number, y: number, text: string, flag?: string }} Point
 * @typedef {{ name: string, points: Point[] }} Line
 */

// Past this many, dots would hide the line.
const mostDots = 64;

/**
 * Draws lines, which differ in dash as well as in colour.
 * @param {Scale} across
 * @param {Scale} upright
 * @param {Line[]} lines
 */
export function plot(across, upright, lines) {
  const area = el("div", "area");
  for (const value of upright.ticks) {
    const rule = area.appendChild(el("div", "rule"));
    rule.style.bottom = `${percent(upright, value)}%`;
  }
  lines.forEach(({ points }, index) => {
    area.append(polyline(across, upright, points, hue(index)));
    for (const point of points.filter(({ flag }) => flag || points.length <= mostDots)) {
      area.append(place(across, upright, point, titled(point.text, el("i", `dot ${hue(index)}`))));
      if (point.flag) area.append(place(across, upright, point, el("span", "flag", point.flag)));
    }
  });
  const key = lines.length > 1 && legend(lines.map((line, index) => [`stroke ${hue(index)}`, line.name]));
  return el("div", "", el("div", "plot", uprightAxis(upright), area, acrossAxis(across)), key);
}

/**
 * @param {Scale} across
 * @param {Scale} upright
 * @param {Point} point
 * @param {HTMLElement} element
 */
function place(across, upright, point, element) {
  element.style.left = `${percent(across, point.x)}%`;
  element.style.bottom = `${percent(upright, point.y)}%`;
  return element;
}

/**
 * @param {Scale} across
 * @param {Scale} upright
 * @param {Point[]} points
 * @param {string} className
 */
function polyline(across, upright, points, className) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 100 100");
  svg.setAttribute("preserveAspectRatio", "none");
  const line = svg.appendChild(document.createElementNS(namespace, "polyline"));
  line.setAttribute("class", className);
  line.setAttribute("points", points.map(({ x, y }) => `${percent(across, x)},${100 - percent(upright, y)}`).join(" "));
  return svg;
}
