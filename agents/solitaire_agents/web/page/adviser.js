// Questions to the agents and the solver, one at a time, and watching an agent play.

import { $, say, withSuits } from "./elements.js";
import { ask } from "./server.js";

const TAB = crypto.randomUUID();
const MOVES_A_SECOND = [0.5, 1, 2, 5, 12, 60];
const WAITING = {
  move: (agent) => `${agent} is thinking…`,
  hint: (agent) => `${agent} is thinking…`,
  solve: () => "The solver is looking…",
};

export class Adviser {
  /** Aborts the question or the watching that is under way. */
  task = null;

  /** `advise` shows a list of hints. */
  constructor(game, advise) {
    Object.assign(this, { game, advise });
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
  async run(work, { moving = false, watching = false, steps = 0 } = {}) {
    this.stop();
    const task = (this.task = Object.assign(new AbortController(), { moving, watching, steps }));
    if (watching) $("watch").textContent = "Pause";
    try {
      await this.game.inTurn(() => {});
      if (this.game.isOver) throw new Error("The game is over.");
      if (!task.signal.aborted) await work(task.signal);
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
      this.advise([]);
      const { text, hints } = await this.question(kind, signal);
      say(withSuits(text));
      this.advise(hints);
    });
  }

  /** Let the agent make a move, and say whether it did. */
  async move(signal) {
    const agent = $("agent").value;
    const { text, hints } = await this.question("move", signal);
    const play = () => !signal.aborted && this.game.play([hints[0].move], { agent }).then(() => true);
    const moved = hints.length && (await this.game.inTurn(play));
    if (moved || !hints.length) say(withSuits(text));
    return moved;
  }

  /** Each press is one move, even if the agent is still thinking about the last. */
  step() {
    if (this.task?.steps) return (this.task.steps += 1);
    this.run(async (signal) => {
      const { task } = this;
      while (task.steps && !this.game.isOver && (await this.move(signal))) task.steps -= 1;
    }, { steps: 1, moving: true });
  }

  watch() {
    if (this.watching) return this.stop();
    return this.run(async (signal) => {
      while (!signal.aborted && !this.game.isOver) {
        const { moves, step_limit: limit } = this.game.view;
        if (moves >= limit) return say(`The game has reached its limit of ${limit} moves.`);
        const pause = new Promise((resolve) => setTimeout(resolve, this.interval));
        if (!(await this.move(signal))) return;
        await pause;
      }
    }, { moving: true, watching: true });
  }
}
