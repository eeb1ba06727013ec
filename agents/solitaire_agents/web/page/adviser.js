// Questions to the agents and the solver, one at a time, and watching an agent play.

import { $, say } from "./elements.js";
import { ask } from "./server.js";

const TAB = crypto.randomUUID();
const MOVES_A_SECOND = [0.5, 1, 2, 5, 12, 60];
const WAITING = {
  move: (agent) => `${agent} is thinking…`,
  hint: (agent) => `${agent} is thinking…`,
  solve: () => "The solver is looking, with every card in view…",
};

export class Adviser {
  /** Aborts the question or the watching that is under way. */
  task = null;

  /** `game` has view, play(move), advise(hints), and inTurn(task). */
  constructor(game) {
    this.game = game;
  }

  get watching() {
    return Boolean(this.task?.watching);
  }

  get interval() {
    return 1000 / MOVES_A_SECOND[$("speed").value];
  }

  stop() {
    this.task?.abort();
    this.task = null;
    $("watch").textContent = "Watch";
    if (!$("waiting").hidden) say("Cancelled.");
    $("waiting").hidden = true;
  }

  /** `moving` work plays moves, and `watching` work goes on until it is paused. */
  async run(work, { moving = false, watching = false } = {}) {
    this.stop();
    const task = (this.task = Object.assign(new AbortController(), { moving, watching }));
    if (watching) $("watch").textContent = "Pause";
    try {
      await this.game.inTurn(() => {});
      if (this.game.view?.status === "playing") await work(task.signal);
    } catch (error) {
      if (!task.signal.aborted) say(error.message, true);
    }
    if (this.task === task) this.stop();
  }

  async question(kind, signal) {
    const agent = kind === "solve" ? "" : $("agent").value;
    const question = { kind, agent, tab: TAB, sitting: this.game.view.sitting };
    try {
      return await ask(question, signal, (share) => {
        if ($("waiting").hidden) say(WAITING[kind](agent));
        $("waiting").hidden = false;
        if (share === null) $("progress").removeAttribute("value");
        else $("progress").value = share;
      });
    } finally {
      if (!signal.aborted) $("waiting").hidden = true;
    }
  }

  /** Ask for a hint, or for the solver's verdict. */
  consult(kind) {
    return this.run(async (signal) => {
      this.game.advise([]);
      const { text, hints } = await this.question(kind, signal);
      say(text);
      this.game.advise(hints);
    });
  }

  /** Let the agent make a move, and say whether it did. */
  async move(signal) {
    const { text, hints } = await this.question("move", signal);
    const moved = hints.length && (await this.game.inTurn(() => !signal.aborted && this.game.play(hints[0].move)));
    if (moved || !hints.length) say(text);
    return moved;
  }

  step() {
    return this.run((signal) => this.move(signal), { moving: true });
  }

  watch() {
    if (this.watching) return this.stop();
    return this.run(async (signal) => {
      while (!signal.aborted && this.game.view.status === "playing") {
        const { sitting, step_limit: limit } = this.game.view;
        if (sitting.moves.length >= limit) return say(`The game has reached its limit of ${limit} moves.`);
        const pause = new Promise((resolve) => setTimeout(resolve, this.interval));
        if (!(await this.move(signal))) return;
        await pause;
      }
    }, { moving: true, watching: true });
  }
}
