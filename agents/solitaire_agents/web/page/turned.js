// At a real table a move may turn a card that only the player can see. This dialog asks which it was.

import { open } from "./dialogs.js";
import { $, enable, make, withSuits } from "./elements.js";

const CARDS = [..."SHCD"].flatMap((suit) => [..."A23456789TJQK"].map((rank) => rank + suit));

/** `name` is given the link's entry for some cards, and `takeBack` undoes the last step. */
export function askForCards({ places, cards }, name, takeBack) {
  const dialog = $("turned-dialog");
  const field = $("turned");
  const submit = (text) => {
    field.value = text;
    field.form.requestSubmit();
  };
  const left = places.length > 1 ? ` ${places.length} cards are left to name.` : "";
  $("turned-about").textContent = `${places[0]}: which card is it?${left}`;
  field.value = "";
  if (!$("turned-cards").children.length) {
    $("turned-cards").append(...CARDS.map((card) => make("button", { type: "button", value: card, tabIndex: -1 }, withSuits(card))));
  }
  for (const button of $("turned-cards").children) {
    const possible = cards.includes(button.value);
    enable(button, possible);
    button.onclick = ({ detail }) => possible && detail < 2 && submit(button.value);
  }
  $("turned-random").onclick = () => submit(places.map(() => "?").join(" "));
  $("turned-undo").onclick = () => {
    dialog.close();
    takeBack();
  };
  // The next view opens the dialog again, or closes it.
  open(dialog, () => name(`=${field.value.trim()}`).then(() => true));
  (matchMedia("(pointer: fine)").matches ? field : $("turned-about")).focus();
}

export function stopAskingForCards() {
  $("turned-dialog").close();
}
