// An agent's best few moves: as arrows on the table, and as buttons beside it.

import { $, fill, make, moveButton, withSuits } from "./elements.js";

const SVG = "http://www.w3.org/2000/svg";

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

/** `onPlay` is given all the moves of a hint. */
export function listHints(hints, onPlay) {
  fill($("advice"), hints.map(({ moves, words, share, interval }) => {
    const button = moveButton(() => onPlay(moves), make("b", {}, withSuits(words)));
    if (share !== null) button.append(" ", make("span", {}, percent(share)));
    if (interval) button.append(" ", make("small", {}, `(${interval.map((end) => Math.round(100 * end)).join("–")})`));
    button.style.setProperty("--share", `${100 * share}%`);
    return make("li", {}, button);
  }));
}

/** A point in the part of a card that shows, clear of its rank. */
function anchor(table, { pile, index, x, y, width, height }) {
  const above = table.spot(pile, index + 1);
  const part = (step, whole) => (step > 0 ? Math.min(step, whole) : whole) / 2;
  return [x + part(above?.x - x, width * 1.2), y + part(above?.y - y, height * 1.3)];
}

/** The path of a bowed arrow. It sags, since ranks are along the top of a card. */
function arrow([x0, y0], [x1, y1], bow) {
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  const side = (x1 >= x0 ? -1 : 1) * Math.min(bow, length / 3) / length;
  const [x, y] = [(x0 + x1) / 2 + (y1 - y0) * side, (y0 + y1) / 2 - (x1 - x0) * side];
  const heading = Math.atan2(y1 - y, x1 - x);
  const barb = (turn) => `${x1 - 11 * Math.cos(heading + turn)} ${y1 - 11 * Math.sin(heading + turn)}`;
  return `M${x0} ${y0}Q${x} ${y} ${x1} ${y1}M${barb(0.5)}L${x1} ${y1}L${barb(-0.5)}`;
}

export function drawHints(table, gestures, hints) {
  table.felt.querySelector(".arrows")?.remove();
  for (const { element } of table.spots) element.classList.remove("hinted", "hint-0", "hint-1", "hint-2");
  if (!hints.length) return;
  const arrows = document.createElementNS(SVG, "svg");
  arrows.classList.add("arrows");
  arrows.ariaHidden = true;
  table.felt.append(arrows);
  hints.forEach(({ moves }, rank) => {
    // A run that goes card by card is shown as the one gesture that moves it.
    const begins = ({ line }) => line.every((move, index) => move === moves[index]);
    const gesture = gestures.filter(begins).sort((one, other) => other.line.length - one.line.length)[0];
    if (!gesture) return;
    const source = table.spot(...gesture.source);
    if (!source.element.classList.contains("hinted")) source.element.classList.add("hinted", `hint-${rank}`);
    // Small cards have no room for more than one arrow between their ranks.
    if (!gesture.targets.length || (rank && table.frame.matches(".narrow"))) return;
    const line = document.createElementNS(SVG, "path");
    line.setAttribute("d", arrow(anchor(table, source), anchor(table, table.spot(...gesture.targets[0])), 30 + 25 * rank));
    line.classList.add(`hint-${rank}`);
    arrows.prepend(line);
  });
}
