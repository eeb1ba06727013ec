// The browser's history has an entry for each game, so Back returns to the one before.

let pending = null;
let timer = null;

function flush() {
  const entry = pending;
  forgetPending();
  if (entry) history.replaceState(entry.state, "", entry.link);
}

/** For when the browser has left the entry that was about to be written. */
export function forgetPending() {
  clearTimeout(timer);
  pending = timer = null;
}

/** Browsers ration changes to the address, so a fast agent's moves are written `later`, in batches. */
export function replaceEntry(link, state, later) {
  pending = { link, state };
  if (later) timer ??= setTimeout(flush, 400);
  else flush();
}

export function addEntry(link, state) {
  flush();
  history.pushState(state, "", link);
}
