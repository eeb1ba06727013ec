// Joins the parts of the page, and says what each control does.

import { forgetPending } from "./address.js";
import { Adviser } from "./adviser.js";
import { Board } from "./board.js";
import { showControls } from "./controls.js";
import { bringPosition, chooseOptions, offerBaseline, showRules } from "./dialogs.js";
import { $, clearRefusal } from "./elements.js";
import { Game } from "./game.js";
import { drawHints, listHints } from "./hints.js";
import { Keyboard } from "./keyboard.js";
import { arrange } from "./places.js";
import { Pointer } from "./pointer.js";
import { request } from "./server.js";
import { askForCards, stopAskingForCards } from "./turned.js";

let hints = [];

const game = new Game(show);
const adviser = new Adviser(game, advise);
const board = new Board($("table"), game, {
  onTouch() {
    if (adviser.task?.moving) adviser.stop();
    clearRefusal();
  },
  onMove: () => adviser.stop(),
  onMark(focused) {
    drawHints(board.table, board.gestures, hints);
    if (focused) keyboard.refocus();
  },
  onName: nameCards,
});
const pointer = new Pointer(board);
const press = (id) => () => game.view?.sitting && $(id).click();
const keyboard = new Keyboard(board, {
  d: () => $("buttons").firstElementChild?.click(),
  u: press("undo"),
  h: press("hint"),
  w: press("watch"),
  s: press("step"),
  escape() {
    adviser.stop();
    pointer.cancel();
    board.hold(null);
  },
});

/** Something that the person does, which ends whatever an agent was doing. */
function act(task) {
  adviser.stop();
  return game.inTurn(task);
}

function advise(advice) {
  hints = advice;
  listHints(hints, (line) => act(() => game.play(line)));
  drawHints(board.table, board.gestures, hints);
}

function nameCards() {
  adviser.stop();
  askForCards(game.view.turned, (entry) => game.play([entry]), () => act(() => game.undo()));
}

function show({ animate, line, agent }) {
  const { scene, gestures, turned, sitting } = game.view;
  advise([]);
  board.table.pace = adviser.watching ? Math.min(170, 0.8 * adviser.interval) : 170;
  board.show(arrange(scene, game.places), gestures, animate, line?.[0]);
  showControls(game, (name) => act(() => game.play([name])));
  if (turned?.required && !adviser.watching) return nameCards();
  stopAskingForCards();
  // Someone at a real table has come for advice, and gets it after each move.
  if (sitting?.position && line && !agent && !game.isOver) adviser.consult("hint");
}

function connect(setup) {
  const { opening, titles } = setup;
  const current = () => game.view.sitting;
  const deal = (changes) => game.leaveFor("view", { game: current().game, options: current().options, ...changes });
  const begin = (name) => game.leaveFor("view", name === opening.game ? opening : { game: name });
  const actions = {
    "new-deal": () => deal({}),
    undo: () => game.undo(),
    restart: () => current().moves.length && game.leaveFor("view", { ...current(), moves: [] }, true),
    "go-back": () => history.back(),
    "name-cards": nameCards,
    "give-up": () => !game.isOver && confirm("Give up this deal? It counts as a loss.") && game.giveUp(),
    "next-deal": () => game.isOver && game.view.more && game.resume(),
    leave: () => begin(game.view.baseline.game),
    "open-rules": () => showRules(game.view),
    "open-options": () => chooseOptions(game.view.options, (options) => deal({ options, deal: current().deal })),
    "open-position": async () => bringPosition(current().game, (await request("position", current())).text, async (position) => {
      await deal({ position });
      if (!game.isOver && !game.view.turned?.required) adviser.consult("hint");
    }),
    async baseline() {
      const turn = { game: current().game };
      offerBaseline((await request("baseline/about", turn)).text, () => game.leaveFor("baseline", turn));
    },
  };
  for (const [id, task] of Object.entries(actions)) $(id).onclick = () => act(task);
  const onSubmit = (id, task) => $(id).addEventListener("submit", (event) => (event.preventDefault(), act(task)));
  onSubmit("deal-form", () => deal({ deal: $("deal").value }));
  onSubmit("move-form", () => game.playTyped($("move").value).then(() => $("move-form").reset()));
  $("game").append(...Object.entries(titles).map(([name, title]) => new Option(title, name)));
  $("game").onchange = ({ target: { value } }) => act(() => begin(value));
  $("hint").onclick = () => (game.view.turned?.required ? nameCards() : adviser.consult("hint"));
  $("solve").onclick = () => adviser.consult("solve");
  $("watch").onclick = () => adviser.watch();
  $("step").onclick = () => adviser.step();
  $("cancel").onclick = () => adviser.stop();
  onpopstate = ({ state }) => {
    const { hash } = location;
    forgetPending();
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    act(() => game.arrive(hash, state, setup));
  };
}

game.inTurn(async () => {
  const setup = await request("setup");
  connect(setup);
  await game.arrive(location.hash, history.state, setup);
});
