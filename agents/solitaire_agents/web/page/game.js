// The game on the page. In free play the server keeps nothing of it: every request carries the deal and the moves.

import { addEntry, replaceEntry } from "./address.js";
import { say, withSuits } from "./elements.js";
import { fromLink, toLink } from "./link.js";
import { checked, follow, placeOf, swap, translate } from "./places.js";
import { request } from "./server.js";

function patiently(path, body) {
  const slow = setTimeout(() => say("One moment… A game is compiled the first time that it is played."), 700);
  return request(path, body).finally(() => clearTimeout(slow));
}

export class Game {
  /** What the server last said of the game. */
  view = null;
  places = {};
  /** One for each thing that Undo takes back: the moves and places before it, and the agent that did it. */
  steps = [];
  /** The history has another game before this one. */
  hasEarlier = false;
  queue = Promise.resolve();

  /** `onShow` is given {animate, line, agent}, where `line` has any moves that were just made. */
  constructor(onShow) {
    this.onShow = onShow;
  }

  get isOver() {
    return this.view?.status !== "playing";
  }

  /** How a request names this game. */
  get table() {
    return this.view.sitting ?? this.view.baseline.game;
  }

  /** Run `task` after those before it, so that each sees the table that the last one left. */
  inTurn(task) {
    return (this.queue = this.queue.then(task).catch((error) => say(error.message, true)));
  }

  show(view, change = {}, write = replaceEntry) {
    this.view = view;
    write(toLink(view, this.places), { steps: this.steps, hasEarlier: this.hasEarlier }, change.agent && !this.isOver);
    this.onShow(change);
  }

  /** Go to another game, which `path` and `body` ask the server for. This one stays in the history. */
  async leaveFor(path, body, animate = false) {
    const view = await patiently(path, body);
    Object.assign(this, { places: {}, steps: [], hasEarlier: true });
    this.show(view, { animate }, addEntry);
    scrollTo(0, 0);
  }

  /** Open the address, with the `state` that its history entry had. With no address, open `setup`'s game. */
  async arrive(hash, state, setup) {
    const usual = setup.baseline ? { baseline: setup.baseline } : { sitting: setup.opening };
    const open = async ({ baseline, sitting, places = {}, unread = [] }) => {
      const view = await (baseline ? patiently("baseline", { game: baseline }) : patiently("open", sitting));
      if (unread.length) view.notice ??= `The link's “${unread.join("”, “")}” means nothing here, and was left out.`;
      const steps = (state?.steps ?? []).filter(({ moves }) => moves < (view.sitting?.moves.length ?? 0));
      Object.assign(this, { places: checked(places, view.scene), steps, hasEarlier: state?.hasEarlier ?? Boolean(this.view) });
      this.show(view);
    };
    try {
      await open(hash.length > 1 ? fromLink(hash) : usual);
    } catch (error) {
      state = null;
      if (!this.view) await open(usual).catch(() => open({ sitting: setup.opening }));
      history.replaceState(null, "", hash);  // it can be mended there, until a move is made
      throw new Error(`This link cannot be opened: ${error.message}`);
    }
  }

  /** Make the moves of `line` as one step. `target` is the pile that a person chose. */
  async play(line, { target, agent } = {}) {
    if (this.isOver) throw new Error("The game is over.");
    const { sitting, baseline, scene } = this.view;
    const view = await (sitting ? this.after(line) : this.turn({ ...baseline, move: line[0], then: line.slice(1) }));
    if (sitting) this.steps.push({ moves: sitting.moves.length, places: this.places, agent });
    this.places = follow(this.places, scene, view.scene, placeOf(this.places, target));
    this.show(view, { animate: true, line, agent });
  }

  async playTyped(typed) {
    const { text, target } = translate(typed, this.view.scene, this.places);
    await this.play((await request("read", { table: this.table, text })).line, { target });
  }

  /** At a real table, a line stops at the first card that the player must name. */
  async after(line) {
    let { view } = this;
    for (const moves of view.sitting.position ? line.map((move) => [move]) : [line]) {
      view = await patiently("view", { ...view.sitting, moves: [...view.sitting.moves, ...moves] });
      if (view.turned?.required) break;
    }
    return view;
  }

  async turn(turn) {
    try {
      return await request("baseline", turn);
    } catch (error) {
      await this.resume();  // another tab may have played on
      throw error;
    }
  }

  async resume() {
    const view = await patiently("baseline", { game: this.view.baseline.game });
    if (String(view.baseline.at) !== String(this.view.baseline.at)) this.places = {};
    this.show(view);
  }

  async giveUp() {
    this.show(await this.turn({ ...this.view.baseline, move: null }));
  }

  async undo() {
    const { sitting, scene } = this.view;
    if (!sitting?.moves.length) return;
    const step = this.steps.at(-1);
    const view = await request("view", { ...sitting, moves: sitting.moves.slice(0, step?.moves ?? -1) });
    this.steps.pop();
    this.places = step?.places ?? follow(this.places, scene, view.scene);
    this.show(view, { animate: true });
  }

  slide(pile, target) {
    this.places = swap(this.places, pile, target);
    this.show(this.view, { animate: true });
  }

  /** Say why the card at the spot `source` cannot go to `target`, or else anywhere. */
  async explain(source, target) {
    if (this.isOver) return say("The game is over.", true);
    const pair = (spot) => spot && [spot.pile, spot.index];
    const attempt = { table: this.table, source: pair(source), target: pair(target) };
    say(withSuits((await request("refusal", attempt)).reason), true);
  }
}
