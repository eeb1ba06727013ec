// Turns taps, drags and keys on the table into the gestures that the server listed as legal.

const DRAG_STARTS = 6;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const isAt = (spot, [pile, index]) => spot.pile === pile && spot.index === index;
const reaches = (gesture, pile) => gesture.targets.some((target) => target[0] === pile);

function overlap(one, other) {
  const width = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  const height = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  return Math.max(0, width) * Math.max(0, height);
}

export class Hands {
  gestures = [];
  chosen = null;
  lastFocus = null;
  drag = null;

  /** `game` has play(move), explain(source, target), takeOver(), and inTurn(task). */
  constructor(host, game) {
    this.game = game;
    this.table = new Table(host, (focused) => this.mark(focused));
    const { felt } = this.table;
    felt.onpointerdown = (event) => this.press(event);
    felt.onpointermove = (event) => this.pull(event);
    felt.onpointerup = (event) => this.release(event);
    felt.onpointercancel = () => this.putBack();
    felt.onclick = (event) => this.dragged || this.choose(this.spotOf(event.target));
    felt.onkeydown = (event) => this.key(event);
    felt.addEventListener("focusin", (event) => (this.lastFocus = this.spotOf(event.target)));
  }

  show(scene, gestures, animate, lastMove) {
    const origin = this.gestures.find((gesture) => gesture.move === lastMove)?.source[0];
    Object.assign(this, { gestures, chosen: null, drag: null });
    this.table.show(scene, animate, origin);
  }

  spotOf(element) {
    return this.table.spots.find((spot) => spot.element.contains(element));
  }

  from(spot) {
    return spot ? this.gestures.filter((gesture) => isAt(spot, gesture.source)) : [];
  }

  /** The card at `spot`, and those of its column that lie on it. */
  run(spot) {
    const column = this.table.scene.piles[spot.pile].fan === "down";
    const rides = (other) => other.index === spot.index || (column && other.index > spot.index);
    return this.table.spots.filter((other) => other.pile === spot.pile && rides(other));
  }

  select(spot) {
    this.chosen = spot;
    this.mark();
  }

  /** Show what can be done now. Only that is in the tab order. */
  mark(refocus = false) {
    const { spots } = this.table;
    const moves = this.from(this.chosen);
    const held = this.chosen ? this.run(this.chosen) : [];
    for (const spot of spots) {
      const { element } = spot;
      const movable = this.from(spot).length > 0;
      const target = moves.some((gesture) => gesture.targets.some((place) => isAt(spot, place)));
      element.role = "button";
      element.ariaPressed = held[0] === spot;
      element.tabIndex = (moves.length ? target || held[0] === spot : movable) ? 0 : -1;
      element.classList.toggle("movable", movable);
      element.classList.toggle("target", target);
      element.classList.toggle("chosen", held.includes(spot));
    }
    if (refocus) {
      const last = this.lastFocus;
      const nearest = spots.findLast((spot) => spot.pile === last?.pile && spot.index <= last.index);
      (nearest ?? spots[0]).element.focus({ preventScroll: true });
    }
    this.onMark?.();
  }

  choose(spot) {
    if (!spot) return this.select(null);
    this.game.takeOver();
    // A quick second tap waits for the table that the first one brings.
    this.game.inTurn(() => {
      const now = this.table.spots.findLast((other) => other.pile === spot.pile && other.index <= spot.index);
      return now && this.tap(now);
    });
  }

  tap(spot) {
    const [held, own] = [this.chosen, this.from(spot)];
    if (held && isAt(spot, [held.pile, held.index])) return this.tapAgain(own);
    const hand = !own.length && this.gestures.find((gesture) => gesture.from_hand);
    const source = held ?? (hand && this.table.spot(...hand.source));
    const landing = source && this.from(source).find((gesture) => reaches(gesture, spot.pile));
    if (landing) return this.game.play(landing.move);
    const faceUp = spot.text && spot.text !== "##";
    // With a card in hand, a tap on a face-up stock aims at its card, and must not draw.
    const aimed = held && faceUp && !own[0]?.targets.length;
    if (own.length === 1 && own[0].instant && !aimed) return this.game.play(own[0].move);
    this.select(own.length || (faceUp && !source) ? spot : null);
    if (source && source.pile !== spot.pile) return this.game.explain(source, spot);
    return own.length ? undefined : this.game.explain(spot, null);
  }

  tapAgain(own) {
    const { piles } = this.table.scene;
    const home = own.find(({ targets, instant }) => targets.length && (instant || piles[targets[0][0]].hint));
    const obvious = home ?? own.find((gesture) => own.length === 1 || !gesture.targets.length);
    return obvious ? this.game.play(obvious.move) : this.select(null);
  }

  press(event) {
    const spot = this.spotOf(event.target);
    this.dragged = false;
    if (!event.isPrimary || event.button || !spot?.text) return;
    if (spot.text === "##" && !this.from(spot).length) return;
    this.game.takeOver();
    this.drag = { spot, x: event.clientX, y: event.clientY };
  }

  pull(event) {
    if (!this.drag || !event.isPrimary) return;
    if (!event.buttons) return this.putBack();
    const [x, y] = [event.clientX - this.drag.x, event.clientY - this.drag.y];
    if (!this.dragged) {
      if (Math.hypot(x, y) < DRAG_STARTS) return;
      this.dragged = true;
      this.table.felt.setPointerCapture(event.pointerId);
      this.select(this.drag.spot);
    }
    for (const { element } of this.run(this.drag.spot)) {
      element.classList.add("lifted");
      element.style.translate = `${x}px ${y}px`;
    }
  }

  release(event) {
    const held = this.drag?.spot;
    this.drag = null;
    if (!held || !this.dragged) return;
    const box = held.element.getBoundingClientRect();
    const covered = (spot) => overlap(box, spot.element.getBoundingClientRect());
    const others = this.table.spots.filter((spot) => spot.pile !== held.pile);
    const pointed = document.elementsFromPoint(event.clientX, event.clientY);
    const aims = [
      pointed.map((element) => others.find((spot) => spot.element === element)).find(Boolean),
      others.filter(covered).sort((one, other) => covered(other) - covered(one))[0],
    ].filter(Boolean);
    const moves = this.from(held);
    const landing = aims.map((aim) => moves.find((gesture) => reaches(gesture, aim.pile))).find(Boolean);
    const gesture = landing ?? (moves.length === 1 && !moves[0].targets.length && moves[0]);
    this.game.inTurn(async () => {
      if (gesture) await this.game.play(gesture.move);
      else if (aims.length) await this.game.explain(held, aims[0]);
    }).then(() => held.element.isConnected && this.putBack());
  }

  putBack() {
    this.show(this.table.scene, this.gestures, true);
  }

  key(event) {
    const here = this.spotOf(event.target);
    if (!here || event.altKey || event.metaKey) return;
    if (event.key === "Enter" || event.key === " ") this.choose(here);
    else if (event.key in ARROWS) this.neighbour(here, ...ARROWS[event.key])?.element.focus();
    else return;
    event.preventDefault();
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
