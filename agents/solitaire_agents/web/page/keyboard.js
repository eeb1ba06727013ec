// Keys: on the table's cards, and as shortcuts anywhere.

import { $ } from "./elements.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Keyboard {
  /** The spot that had the focus last. */
  last = null;
  /** The spot from which Tab goes once round the table. */
  first = null;

  /** `shortcuts` has a function for each key. */
  constructor(board, shortcuts) {
    Object.assign(this, { board, table: board.table });
    const { felt } = this.table;
    felt.onkeydown = (event) => this.onCard(event);
    felt.addEventListener("focusin", ({ target, relatedTarget }) => {
      this.last = this.spotOf(target);
      if (relatedTarget && !felt.contains(relatedTarget)) this.first = null;
    });
    addEventListener("keydown", (event) => {
      const typing = event.target.matches("input:not([type=range]), textarea, dialog, dialog *");
      if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
      const shortcut = shortcuts[event.key.toLowerCase()];
      // A menu would take a letter as the start of a name, and change the game.
      if (event.target.matches("select") && /^\w$/.test(event.key)) event.preventDefault();
      shortcut?.();
    });
  }

  spotOf(element) {
    return this.table.spots.find((spot) => spot.element === element);
  }

  /** After a move, the focus goes to the card that lies where it was. */
  refocus() {
    this.first = (this.last && this.board.current(this.last)) ?? this.table.spots.find(({ element }) => !element.tabIndex);
    this.first?.element.focus({ preventScroll: true });
  }

  onCard(event) {
    const here = this.spotOf(event.target);
    if (!here || event.altKey || event.metaKey || event.ctrlKey) return;
    if (event.key === "Enter" || event.key === " ") this.board.choose(here);
    else if (event.key === "Tab") this.tab(here, event.shiftKey).focus();
    else if (event.key in ARROWS) (this.first = this.neighbour(here, ...ARROWS[event.key]) ?? here).element.focus();
    else return;
    event.preventDefault();
  }

  /** Tab visits every card that can move before it leaves the table. With a card in hand, it keeps to its places. */
  tab(here, backwards) {
    const { spots } = this.table;
    const start = Math.max(0, spots.indexOf(this.first));
    const stops = [...spots.slice(start), ...spots.slice(0, start)].filter((spot) => spot === here || !spot.element.tabIndex);
    const next = stops.indexOf(here) + (backwards ? -1 : 1);
    if (this.board.from(this.board.held).length) return stops.at(next % stops.length).element;
    const after = [...$("dock").querySelectorAll("button")].find((button) => button.offsetParent);
    return stops[next]?.element ?? (backwards ? $("open-rules") : after);
  }

  neighbour(here, right, down) {
    const ahead = (spot) => (spot.x - here.x) * right + (spot.y - here.y) * down;
    const aside = (spot) => Math.abs((spot.x - here.x) * down + (spot.y - here.y) * right);
    const distance = (spot) => ahead(spot) + aside(spot) * (down ? 4 : 1.5);
    const reachable = (spot) => spot.text !== "##" || !this.table.spot(spot.pile, spot.index + 1);
    const candidates = this.table.spots.filter((spot) => ahead(spot) > 1 && reachable(spot));
    return candidates.sort((one, other) => distance(one) - distance(other))[0];
  }
}
