// Taps and drags by mouse or finger. Spots are found by where they rest, not by their elements,
// which are replaced at every move and may still be in flight.

import { isFaceUp } from "./board.js";

const SLIDE = 16;  // pixels that a tap may slide
const MARGIN = 6;  // pixels by which a tap may miss
const DOUBLE_TAP = 350;  // milliseconds

const apart = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);

function overlap(one, other) {
  const width = Math.min(one.x + one.width, other.x + other.width) - Math.max(one.x, other.x);
  const height = Math.min(one.y + one.height, other.y + other.height) - Math.max(one.y, other.y);
  return Math.max(0, width) * Math.max(0, height);
}

export class Pointer {
  press = null;
  lastTap = null;

  constructor(board) {
    this.board = board;
    this.table = board.table;
    const { felt } = this.table;
    felt.onpointerdown = (event) => this.down(event);
    felt.onpointermove = (event) => this.move(event);
    felt.onpointerup = (event) => this.up(event);
    felt.onpointercancel = (event) => event.isPrimary && this.cancel();
    // Only this event has the system's own count of clicks.
    felt.onmousedown = ({ detail }) => this.press && detail && detail % 2 === 0 && (this.press.double = "click");
    // A screen reader clicks with no pointer.
    felt.onclick = ({ detail, target }) => detail || board.choose(this.table.spots.find(({ element }) => element.contains(target)));
  }

  pointOf({ clientX, clientY }) {
    const { x, y } = this.table.felt.getBoundingClientRect();
    return { x: clientX - x, y: clientY - y };
  }

  spotAt({ x, y }, margin = 0.5) {
    const around = { x: x - margin, y: y - margin, width: 2 * margin, height: 2 * margin };
    return this.table.spots.findLast((spot) => overlap(spot, around));
  }

  /** The last card of the column that lies above a point. */
  spotAbove({ x, y }) {
    const above = (spot) => !this.table.scene.piles[spot.pile].small && spot.y < y && Math.abs(spot.x + spot.width / 2 - x) < spot.width * 0.6;
    return this.table.spots.filter(above).sort((one, other) => one.y - other.y).at(-1);
  }

  down(event) {
    if (!event.isPrimary || event.button) return;
    const start = this.pointOf(event);
    const last = this.lastTap && apart(start, this.lastTap.start) < SLIDE ? this.lastTap : null;
    // A fanned stock shrinks from under the pointer as it is dealt.
    const stock = last?.spot && this.table.scene.piles[last.spot.pile]?.code && !isFaceUp(last.spot) ? last.spot : null;
    const spot = this.spotAt(start) ?? this.spotAt(start, MARGIN) ?? stock;
    const quick = event.pointerType !== "mouse" && last && !last.double && event.timeStamp - last.time < DOUBLE_TAP;
    this.press = { spot, start, double: quick ? "tap" : null, dragging: false };
    if (!spot) return;
    this.board.onTouch();
    this.table.felt.setPointerCapture(event.pointerId);
  }

  move(event) {
    const { press, board } = this;
    if (!press?.spot?.text || !event.isPrimary) return;
    if (!event.buttons) return this.cancel();
    const point = this.pointOf(event);
    const spot = board.current(press.spot);
    press.dragging ||= apart(point, press.start) >= SLIDE;
    if (!press.dragging || spot?.text !== press.spot.text || board.game.isOver) return;
    if (!isFaceUp(spot) && !board.from(spot).length) return;
    if (board.held !== spot) board.hold(spot);
    for (const { element } of board.run(spot)) {
      element.classList.add("lifted");
      element.style.translate = `${point.x - press.start.x}px ${point.y - press.start.y}px`;
    }
  }

  up(event) {
    const { press } = this;
    if (!press || !event.isPrimary) return;
    const point = this.pointOf(event);
    const dragged = press.spot?.text && (press.dragging || apart(point, press.start) >= SLIDE);
    this.press = null;
    this.lastTap = dragged ? null : { ...press, time: event.timeStamp };
    if (!dragged) return this.board.choose(press.spot, press.double);
    const card = { ...press.spot, x: press.spot.x + point.x - press.start.x, y: press.spot.y + point.y - press.start.y };
    const covered = this.table.spots.filter((spot) => overlap(spot, card)).sort((one, other) => overlap(other, card) - overlap(one, card));
    const aims = [this.spotAt(point), this.spotAbove({ x: card.x + card.width / 2, y: point.y }), covered[0]];
    this.board.drop(press.spot, aims.filter(Boolean));
  }

  cancel() {
    const dragging = this.press?.dragging;
    this.press = null;
    if (dragging) this.board.putBack();
  }
}
