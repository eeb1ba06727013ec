// The dialogs for the rules, options, a position, and playing as a baseline.
// Closing one loses nothing: what was typed is there when it opens again.

import { $, make, withSuits } from "./elements.js";
import { typed } from "./link.js";

/** Show a dialog. It stays, with the reason, for as long as `submit` fails. */
export function open(dialog, submit) {
  const alert = dialog.querySelector("[role=alert]");
  let busy = false;
  alert.textContent = "";
  dialog.querySelector(".close").onclick = () => dialog.close();
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    submit().then((stay) => stay || dialog.close(), (error) => (alert.textContent = error.message)).finally(() => (busy = false));
  };
  if (!dialog.open) dialog.showModal();
}

export function showRules({ title, rules }) {
  $("rules-heading").textContent = title;
  $("rules").replaceChildren(...rules.split("\n").map((line) => make("p", {}, withSuits(line))));
  $("rules-dialog").showModal();
}

function control({ value, choices }) {
  if (typeof value === "boolean") {
    const box = make("input", { type: "checkbox", checked: value });
    return [box, () => box.checked];
  }
  if (choices.length) {
    const list = make("select", {}, ...choices.map((choice) => new Option(choice ?? "none", undefined, false, choice === value)));
    return [list, () => choices[list.selectedIndex]];
  }
  const field = make("input", { value: value ?? "", inputMode: "decimal" });
  return [field, () => typed(field.value.trim() || "null")];
}

let options = {};

export function chooseOptions(fields, apply) {
  if (options.of !== JSON.stringify(fields)) {
    options = { of: JSON.stringify(fields), controls: fields.map(control) };
    $("options").replaceChildren(...fields.map(({ label }, index) => make("label", {}, label, options.controls[index][0])));
    if (!fields.length) $("options").append("This game has no options.");
  }
  open($("options-dialog"), async () => {
    await apply(Object.fromEntries(fields.map(({ name }, index) => [name, options.controls[index][1]()])));
    options = {};
  });
}

/** Positions that were typed and not yet set up, by game. */
const drafts = new Map();

export function bringPosition(game, text, apply) {
  const area = $("position");
  area.value = drafts.get(game) ?? text;
  area.oninput = () => drafts.set(game, area.value);
  $("position-reset").onclick = () => {
    area.focus();
    area.select();
    document.execCommand("insertText", false, text);  // unlike setting `value`, it can be undone
    drafts.delete(game);
  };
  open($("position-dialog"), async () => {
    await apply(area.value);
    drafts.delete(game);
  });
}

export function offerBaseline(about, begin) {
  $("baseline-about").textContent = about;
  open($("baseline-dialog"), begin);
}
