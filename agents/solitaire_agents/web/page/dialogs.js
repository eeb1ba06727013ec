// The dialogs for options, for a position, and for playing as a baseline.

import { $, make } from "./elements.js";
import { typed } from "./link.js";

/** Show a dialog. It stays, with the reason, for as long as `submit` fails. */
function open(dialog, submit) {
  const alert = dialog.querySelector("[role=alert]");
  alert.textContent = "";
  dialog.querySelector(".close").onclick = () => dialog.close();
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    submit().then(() => dialog.close(), (error) => (alert.textContent = error.message));
  };
  dialog.showModal();
}

function control({ value, choices }) {
  if (typeof value === "boolean") {
    const box = make("input", { type: "checkbox", checked: value });
    return [box, () => box.checked];
  }
  if (choices.length) {
    const list = make("select", {}, ...choices.map((choice) => new Option(choice ?? "none", "", false, choice === value)));
    return [list, () => choices[list.selectedIndex]];
  }
  const field = make("input", { value: value ?? "", placeholder: "none", inputMode: "decimal" });
  return [field, () => typed(field.value.trim() || "null")];
}

export function chooseOptions(fields, apply) {
  const controls = fields.map(control);
  $("options").replaceChildren(...fields.map(({ name }, index) => make("label", {}, name, controls[index][0])));
  if (!fields.length) $("options").append("This game has no options.");
  open($("options-dialog"), () => apply(Object.fromEntries(fields.map(({ name }, index) => [name, controls[index][1]()]))));
}

export function bringPosition(text, apply) {
  $("position").value = text;
  open($("position-dialog"), () => apply($("position").value));
}

export function offerBaseline(about, begin) {
  $("baseline-about").textContent = about;
  open($("baseline-dialog"), begin);
}
