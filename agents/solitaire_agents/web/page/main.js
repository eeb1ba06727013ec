// The game on the page. The server keeps nothing of it: every request carries the deal and the moves.

import { Adviser } from "./adviser.js";
import { bringPosition, chooseOptions, offerBaseline } from "./dialogs.js";
import { $, fill, make, say } from "./elements.js";
import { Hands } from "./hands.js";
import { drawHints, listHints } from "./hints.js";
import { fromLink, toLink } from "./link.js";
import { request } from "./server.js";

const BASELINE = "#baseline=";
const ENDINGS = { won: "You won!", lost: "The game is lost", conceded: "Given up", truncated: "Out of moves" };

let queue = Promise.resolve();
let hints = [];

const game = {
  view: null,

  /** Run `task` after those before it, so that each sees the table that the last one left. */
  inTurn(task) {
    return (queue = queue.then(task).catch((error) => say(error.message, true)));
  },

  async play(move) {
    const { sitting, baseline } = game.view;
    if (sitting) await load({ ...sitting, moves: [...sitting.moves, move] }, true, move);
    else await playScored({ ...baseline, move });
    return true;
  },

  async explain(source, target) {
    const place = (spot) => spot && [spot.pile, spot.index];
    const attempt = { table: game.view.sitting ?? game.view.baseline.game, source: place(source), target: place(target) };
    say((await request("refusal", attempt)).reason, true);
  },

  advise(advice) {
    hints = advice;
    listHints(hints, (move) => act(() => game.play(move)));
    drawHints(hands.table, hands.gestures, hints);
  },

  takeOver() {
    if (adviser.task?.moving) adviser.stop();
  },
};
const adviser = new Adviser(game);
const hands = new Hands($("table"), { ...game, play: (move) => (adviser.stop(), game.play(move)) });
hands.onMark = () => drawHints(hands.table, hands.gestures, hints);

/** Something that the person does, which ends whatever an agent was doing. */
function act(task) {
  adviser.stop();
  return game.inTurn(task);
}

function patiently(answer) {
  const slow = setTimeout(() => say("Setting the table… A game is compiled the first time that it is played."), 700);
  return answer.finally(() => clearTimeout(slow));
}

async function load(sitting, animate = false, lastMove = null) {
  show(await patiently(request("view", sitting)), animate, lastMove);
}

async function resume(name) {
  show(await patiently(request("baseline", { game: name })));
}

async function playScored(turn) {
  try {
    show(await request("baseline", turn), true, turn.move);
  } catch (error) {
    await resume(turn.game);  // another tab may have played on
    throw error;
  }
}

function show(view, animate = false, lastMove = null) {
  const { sitting, status, gestures } = (game.view = view);
  game.advise([]);
  hands.table.pace = adviser.watching ? Math.min(170, 0.8 * adviser.interval) : 170;
  hands.show(view.scene, gestures, animate, lastMove);
  document.body.classList.toggle("baseline", !sitting);
  document.body.dataset.moves = view.moves;
  say(view.moves || status !== "playing" ? "" : "Drag a card, or tap it and then its place.");
  Object.assign($("banner"), { hidden: status === "playing", className: status, textContent: ENDINGS[status] ?? "" });

  const button = (move) => make("button", { onclick: () => act(() => game.play(move)) }, move);
  const dragged = new Set(gestures.filter((gesture) => gesture.targets.length).map((gesture) => gesture.move));
  fill($("buttons"), view.legal.filter((move) => !dragged.has(move)).map(button));
  fill($("legal"), view.legal.map(button));
  for (const id of ["hint", "solve", "watch", "step", "give-up"]) $(id).disabled = status !== "playing";
  for (const id of ["undo", "restart"]) $(id).disabled = !view.moves;
  $("next-deal").hidden = status === "playing" || !view.more;
  $("standing").textContent = view.standing ?? "";
  if (sitting) showChoices(view);
  writeLink(sitting ? toLink(sitting) : BASELINE + encodeURIComponent(view.baseline.game));
}

function showChoices({ sitting, agents, adviser: preferred, has_positions: hasPositions }) {
  $("open-position").hidden = !hasPositions;
  $("game").value = sitting.game;
  Object.assign($("deal"), { value: sitting.deal ?? "", placeholder: sitting.position ? "a position" : "" });
  document.title = `${sitting.game} · solitaire-rl`;
  if ([...$("agent").options].map((option) => option.value).join("\n") === agents.join("\n")) return;
  const chosen = agents.includes($("agent").value) ? $("agent").value : preferred;
  $("agent").replaceChildren(...agents.map((name) => new Option(name, name, false, name === chosen)));
}

/** Browsers ration changes to the address, so a fast agent's moves are written in batches. */
function writeLink(link) {
  writeLink.wanted = link;
  const write = () => {
    writeLink.timer = null;
    history.replaceState(null, "", writeLink.wanted);
  };
  if (!adviser.watching || game.view.status !== "playing") write();
  else writeLink.timer ??= setTimeout(write, 400);
}

async function followLink(opening) {
  if (location.hash.startsWith(BASELINE)) return resume(decodeURIComponent(location.hash.slice(BASELINE.length)));
  return load(location.hash.length > 1 ? fromLink(location.hash) : opening);
}

/** Open a link. A bad one is explained, and stays in the address until a move is made. */
async function arrive(opening) {
  const link = location.hash;
  try {
    await followLink(opening);
  } catch (error) {
    if (!game.view) await load(opening);
    history.replaceState(null, "", link);
    throw new Error(`This link cannot be opened: ${error.message}`);
  }
}

function connect({ games, opening }) {
  const current = () => game.view.sitting;
  const fresh = (changes) => load({ game: current().game, options: current().options, ...changes });
  const begin = (name) => load(name === opening.game ? opening : { game: name });
  const rewind = (end) => load({ ...current(), moves: current().moves.slice(0, end) }, true);
  const onSubmit = (id, task) => $(id).addEventListener("submit", (event) => (event.preventDefault(), act(task)));
  const actions = {
    "new-deal": () => fresh({}),
    undo: () => rewind(-1),
    restart: () => rewind(0),
    "give-up": () => confirm("Give up this deal? It counts as a loss.") && playScored({ ...game.view.baseline, move: null }),
    "next-deal": () => resume(game.view.baseline.game),
    leave: () => begin(game.view.baseline.game),
    "open-options": () => chooseOptions(game.view.options, (options) => fresh({ options, deal: current().deal })),
    "open-position": async () => bringPosition((await request("position", current())).text, async (position) => {
      await fresh({ position });
      adviser.consult("hint");
    }),
    baseline: async () => offerBaseline((await request("baseline/about", { game: current().game })).text, () => resume(current().game)),
  };
  for (const [id, task] of Object.entries(actions)) $(id).onclick = () => act(task);
  $("game").append(...games.map((name) => new Option(name)));
  $("game").onchange = ({ target: { value } }) => act(() => begin(value));
  onSubmit("deal-form", () => fresh({ deal: $("deal").value }));
  onSubmit("move-form", async () => (await game.play($("move").value)) && $("move-form").reset());
  $("hint").onclick = () => adviser.consult("hint");
  $("solve").onclick = () => adviser.consult("solve");
  $("watch").onclick = () => adviser.watch();
  $("step").onclick = () => adviser.step();
  $("cancel").onclick = () => adviser.stop();
  onhashchange = () => act(() => arrive(opening));
  onkeydown = shortcut;
}

function shortcut(event) {
  const typing = event.target.matches("input:not([type=range]), textarea, select, dialog *");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (key === "escape") {
    adviser.stop();
    hands.select(null);
  } else if (key === "d") {
    const draw = () => hands.gestures.find((gesture) => !gesture.targets.length);
    act(() => draw() && game.play(draw().move));
  } else if (game.view?.sitting) {
    $({ u: "undo", h: "hint", w: "watch", s: "step" }[key])?.click();
  }
}

game.inTurn(async () => {
  const setup = await request("setup");
  connect(setup);
  await arrive(setup.opening);
});
