// The page's elements.

export const $ = (id) => document.getElementById(id);

const SUITS = { C: "♣", D: "♦", H: "♥", S: "♠" };

/** Strings among the children stay text. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A button that is replaced by the move it makes, so that a double-click must count once. */
export function moveButton(onPress, ...children) {
  return make("button", { onclick: (event) => event.detail > 1 || onPress() }, ...children);
}

/** A disabled button would drop the focus, so these only look and sound disabled. */
export function enable(button, enabled) {
  button.ariaDisabled = !enabled;
}

/** `text` with its cards as people write them: 10♥ for TH. */
export function withSuits(text) {
  return text.replace(/\b([2-9TJQKA])([CDHS])\b/g, (_, rank, suit) => rank.replace("T", "10") + SUITS[suit]);
}

export function say(text, refused = false) {
  $("message").textContent = text;
  $("message").classList.toggle("refused", refused);
  $("messages").scrollTop = 0;
}

export function clearRefusal() {
  if ($("message").matches(".refused")) say("");
}

/** Replace a container's buttons. If one had the focus, its successor gets it. */
export function fill(container, children) {
  const focused = container.contains(document.activeElement) && document.activeElement.textContent;
  container.replaceChildren(...children);
  if (!focused) return;
  const buttons = [...container.querySelectorAll("button")];
  (buttons.find((button) => button.textContent === focused) ?? buttons[0] ?? $("hint")).focus({ preventScroll: true });
}
