// The page's elements.

export const $ = (id) => document.getElementById(id);

/** Strings among the children stay text. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function say(text, refused = false) {
  $("message").textContent = text;
  $("message").classList.toggle("refused", refused);
}

/** Replace a container's buttons. If one had the focus, its successor gets it. */
export function fill(container, children) {
  const focused = container.contains(document.activeElement) && document.activeElement.textContent;
  container.replaceChildren(...children);
  if (!focused) return;
  const buttons = [...container.querySelectorAll("button")];
  (buttons.find((button) => button.textContent === focused) ?? buttons[0] ?? $("hint")).focus({ preventScroll: true });
}
