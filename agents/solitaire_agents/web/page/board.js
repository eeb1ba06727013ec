// What choosing or dropping a card means, among the gestures that the server listed as legal.

import { canSlide } from "./places.js";

const isAt = (spot, [pile, index]) => spot.pile === pile && spot.index === index;
const reaches = (gesture, pile) => gesture.targets.some((target) => target[0] === pile);

export const isFaceUp = (spot) => Boolean(spot.text) && spot.text !== "##";

export class Board {
  gestures = [];
  /** The spot of the card in hand. */
  held = null;
  /** How the last tap moved a card, if it did: "alone", or as the "target" of a card in hand. */
  lastTap = null;

  /** `onTouch` is called as a person reaches for a card, and `onMark` whenever the table has changed. */
  constructor(host, game, { onTouch, onMove, onMark, onName }) {
    Object.assign(this, { game, onTouch, onMove, onMark, onName });
    this.table = new Table(host, (focused) => this.mark(focused), true);
  }

  show(scene, gestures, animate, lastMove) {
    const origin = this.gestures.find((gesture) => gesture.move === lastMove)?.source[0];
    Object.assign(this, { gestures, held: null });
    this.table.show(scene, animate, origin);
  }

  putBack() {
    this.show(this.table.scene, this.gestures, true);
  }

  /** The spot of today's table for one that was pressed a move or two ago. */
  current({ name, index }) {
    return this.table.spots.findLast((spot) => spot.name === name && spot.index <= index);
  }

  /** The gestures that start at `spot`. A move of one word is made on any card of its pile. */
  from(spot) {
    const starts = ({ source, targets }) => (targets.length ? isAt(spot, source) : spot.pile === source[0]);
    return spot ? this.gestures.filter(starts) : [];
  }

  /** The card at `spot`, and those of its column that lie on it. */
  run(spot) {
    const column = this.table.scene.piles[spot.pile].fan === "down";
    const rides = (other) => other.index === spot.index || (column && other.index > spot.index);
    return this.table.spots.filter((other) => other.pile === spot.pile && rides(other));
  }

  hold(spot) {
    this.held = spot;
    this.mark();
  }

  /** Show what can be done now. Only that is in the tab order. */
  mark(focused = false) {
    const moves = this.from(this.held);
    const held = this.held ? this.run(this.held) : [];
    for (const spot of this.table.spots) {
      const { element } = spot;
      const starts = this.gestures.some((gesture) => isAt(spot, gesture.source));
      const target = moves.some((gesture) => gesture.targets.some((place) => isAt(spot, place)));
      element.role = "button";
      element.ariaPressed = held[0] === spot;
      element.tabIndex = (moves.length ? target || held[0] === spot : starts) ? 0 : -1;
      element.classList.toggle("movable", this.from(spot).length > 0);
      element.classList.toggle("target", target);
      element.classList.toggle("chosen", held.includes(spot));
    }
    this.onMark(focused);
  }

  /** Act on a spot once the moves before it have been made, so that no quick tap is lost. */
  inTurn(pressed, act) {
    this.onTouch();
    return this.game.inTurn(() => {
      if (this.game.isOver) return this.game.explain();
      if (this.game.view.turned?.required) return this.onName();
      const spot = this.current(pressed);
      return spot && act(spot);
    });
  }

  /** `double` is "click" or "tap" for the second half of a double-click or a double tap. */
  choose(pressed, double = null) {
    if (!pressed) return this.game.inTurn(() => this.hold(null));
    const first = () => double && this.lastTap;
    if (this.game.isOver && first()) return;
    return this.inTurn(pressed, (spot) => {
      const moved = first();
      this.lastTap = null;
      if (!moved) return this.tap(spot);
      // The first half has moved a card. Only a finger may now pick up what lies there.
      const picksUp = double === "tap" && moved === "target" && this.from(spot).some(({ instant }) => !instant);
      return picksUp && this.hold(spot);
    });
  }

  play(gesture, target) {
    this.onMove();
    return this.game.play(gesture.line, { target: target?.pile });
  }

  tap(spot) {
    const [held, own] = [this.held, this.from(spot)];
    const play = (gesture, target) => {
      if (gesture.targets.length) this.lastTap = held && target ? "target" : "alone";
      return this.play(gesture, target);
    };
    if (held && isAt(spot, [held.pile, held.index])) {
      const obvious = this.obvious(own);
      return obvious ? this.play(obvious) : this.hold(null);
    }
    const hand = !own.length && this.gestures.find((gesture) => gesture.from_hand);
    const source = held ?? (hand && this.table.spot(...hand.source));
    const landing = source && this.from(source).find((gesture) => reaches(gesture, spot.pile));
    if (landing) return play(landing, spot);
    if (held && canSlide(this.table.scene, held, spot)) return this.game.slide(held.pile, spot.pile);
    // With a card in hand, a tap on a face-up stock aims at its card, and must not draw.
    const aimed = held && isFaceUp(spot) && !own[0]?.targets.length;
    if (own.length === 1 && own[0].instant && !aimed) return play(own[0]);
    this.hold(own.length || (isFaceUp(spot) && !source && !this.game.view.one_tap) ? spot : null);
    if (source && source.pile !== spot.pile) return this.game.explain(source, spot);
    return own.length ? undefined : this.game.explain(spot, null);
  }

  /** The move of a card that is chosen twice: to its foundation, or else its only one. */
  obvious(own) {
    const { piles } = this.table.scene;
    const home = own.find(({ targets, instant }) => targets.length && (instant || piles[targets[0][0]].hint));
    return home ?? own.find((gesture) => own.length === 1 || !gesture.targets.length);
  }

  /** `aims` are the spots that the card may have been meant for, the likeliest first. */
  async drop(pressed, aims) {
    const { scene } = this.table;
    await this.inTurn(pressed, (spot) => {
      const own = this.from(spot);
      this.lastTap = null;
      if (own.length === 1 && !own[0].targets.length) return this.play(own[0]);
      if (spot.text !== pressed.text) return;
      const others = aims.map((aim) => this.current(aim)).filter((aim) => aim && aim.pile !== spot.pile);
      for (const aim of others) {
        const landing = own.find((gesture) => reaches(gesture, aim.pile));
        if (landing) return this.play(landing, aim);
        if (canSlide(this.table.scene, spot, aim)) return this.game.slide(spot.pile, aim.pile);
      }
      const aimed = others.length && aims[0].name !== spot.name;
      return (aimed || !own.length) && this.game.explain(spot, aimed ? others[0] : null);
    });
    if (this.table.scene === scene) this.putBack();
  }
}
