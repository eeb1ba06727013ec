// An agent's best few moves: as arrows on the table, and as buttons beside it.

import { $, fill, make } from "./elements.js";

const SVG = "http://www.w3.org/2000/svg";

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

export function listHints(hints, onPlay) {
  fill($("advice"), hints.map(({ move, share, interval }) => {
    const button = make("button", { onclick: () => onPlay(move) }, make("b", {}, move));
    if (share !== null) button.append(" ", make("span", {}, percent(share)));
    if (interval) button.append(" ", make("small", {}, `(${interval.map((end) => Math.round(100 * end)).join("–")})`));
    button.style.setProperty("--share", `${100 * share}%`);
    return make("li", {}, button);
  }));
}

/** A point in the part of a card that shows. */
function anchor(table, { pile, index, x, y, element }) {
  const above = table.spot(pile, index + 1);
  const part = (step, whole) => (step > 0 ? Math.min(step, whole) : whole) / 2;
  return [x + part(above?.x - x, element.offsetWidth), y + part(above?.y - y, element.offsetHeight * 1.2)];
}

/** A bowed arrow's path, and the point halfway along it. */
function arrow([x0, y0], [x1, y1], bow) {
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  const side = (x1 >= x0 ? -1 : 1) * Math.min(bow, length / 3) / length;
  const [x, y] = [(x0 + x1) / 2 + (y1 - y0) * side, (y0 + y1) / 2 - (x1 - x0) * side];
  const heading = Math.atan2(y1 - y, x1 - x);
  const barb = (turn) => `${x1 - 13 * Math.cos(heading + turn)} ${y1 - 13 * Math.sin(heading + turn)}`;
  const path = `M${x0} ${y0}Q${x} ${y} ${x1} ${y1}M${barb(0.5)}L${x1} ${y1}L${barb(-0.5)}`;
  return [path, [(x0 + 2 * x + x1) / 4, (y0 + 2 * y + y1) / 4]];
}

export function drawHints(table, gestures, hints) {
  for (const old of table.felt.querySelectorAll(".arrows, .tag")) old.remove();
  for (const { element } of table.spots) element.classList.remove("hinted", "hint-0", "hint-1", "hint-2");
  if (!hints.length) return;
  const arrows = document.createElementNS(SVG, "svg");
  arrows.classList.add("arrows");
  arrows.ariaHidden = true;
  table.felt.append(arrows);
  hints.forEach(({ move, share }, rank) => {
    const gesture = gestures.find((each) => each.move === move);
    if (!gesture) return;
    const source = table.spot(...gesture.source);
    if (!source.element.classList.contains("hinted")) source.element.classList.add("hinted", `hint-${rank}`);
    let middle = anchor(table, source);
    if (gesture.targets.length) {
      const line = document.createElementNS(SVG, "path");
      const [path, halfway] = arrow(middle, anchor(table, table.spot(...gesture.targets[0])), 30 + 45 * rank);
      line.setAttribute("d", path);
      line.classList.add(`hint-${rank}`);
      arrows.prepend(line);
      middle = halfway;
    }
    if (share === null) return;
    const tag = make("span", { className: `tag hint-${rank}`, ariaHidden: true }, percent(share));
    Object.assign(tag.style, { left: `${middle[0]}px`, top: `${middle[1]}px` });
    arrows.after(tag);
  });
}
