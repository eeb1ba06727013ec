// The controls around the table. They are enabled and disabled, but never come, go or change size.

import { $, enable, fill, make, moveButton, say, withSuits } from "./elements.js";

const ENDINGS = { lost: "The game is lost", conceded: "Given up", truncated: "Out of moves", finished: "Every deal is played" };
// This move is legal only at the very end of a few games, so it has no button of its own.
const STOP = "stop";

/** Run `change` only if `value` is not what `element` was last given, so that focus and typing stay. */
function whenChanged(element, value, change) {
  const key = JSON.stringify(value);
  if (element.shown !== key) change();
  element.shown = key;
}

function winners({ steps, view }) {
  const players = [...new Set(steps.map(({ agent }) => agent ?? "you"))];
  if (view.baseline || String(players) === "you") return "You won!";
  if (!players.length) return "The game is won";
  return players.includes("you") ? `You won, with ${players.filter((name) => name !== "you").join(" and ")}` : `${players.join(" and ")} won`;
}

/** `play` is given the name of a move. */
export function showControls(game, play) {
  const { view, isOver } = game;
  const { sitting, status, legal } = view;
  const begun = Boolean(sitting ? sitting.moves.length : view.moves);
  document.body.classList.toggle("baseline", !sitting);
  document.body.dataset.moves = view.moves;
  say(view.notice || (begun || isOver ? "" : view.one_tap ? "Tap a card to play it." : "Drag a card, or tap it and then its place."));
  const ending = status === "won" ? winners(game) : ENDINGS[status];
  Object.assign($("banner"), { hidden: !isOver, className: status, textContent: ending ?? "" });

  const fixed = view.buttons.filter((move) => move !== STOP);
  whenChanged($("buttons"), fixed, () => {
    fill($("buttons"), fixed.map((move) => make("button", { onclick: () => play(move) }, move)));
    $("buttons").classList.toggle("many", fixed.length > 1);
  });
  fixed.forEach((move, index) => enable($("buttons").children[index], legal.includes(move)));
  const button = (move) => moveButton(() => play(move), withSuits(view.words[move]));
  const dragged = new Set(view.gestures.map((gesture) => gesture.move));
  fill($("other-moves"), legal.filter((move) => !dragged.has(move) && !fixed.includes(move)).map(button));
  fill($("legal"), legal.map(button));

  for (const id of ["hint", "solve", "watch", "step", "give-up"]) enable($(id), !isOver);
  for (const id of ["undo", "restart"]) enable($(id), begun);
  enable($("next-deal"), isOver && Boolean(view.more));
  $("name-cards").hidden = !view.turned;
  $("go-back").hidden = begun || !sitting || !game.hasEarlier;
  $("standing").textContent = view.standing ?? "";
  if (sitting) showChoices(view);
}

function showChoices({ sitting, title, agents, adviser: preferred, has_positions: hasPositions }) {
  $("open-position").hidden = !hasPositions;
  $("game").value = sitting.game;
  document.title = `${title} · solitaire-rl`;
  whenChanged($("deal"), [sitting.game, sitting.deal, sitting.position], () => {
    Object.assign($("deal"), { value: sitting.deal ?? "", placeholder: sitting.position ? "a position" : "" });
  });
  whenChanged($("agent"), agents, () => {
    const chosen = agents.includes($("agent").value) ? $("agent").value : preferred;
    $("agent").replaceChildren(...agents.map((name) => new Option(name, name, false, name === chosen)));
  });
}
