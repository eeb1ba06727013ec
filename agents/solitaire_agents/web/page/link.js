// A game in the address: #game=ID&deal=17&moves=draw,7H>8S, with `option.NAME` for each option.
// A baseline is #baseline=ID. Either may have `places`, which places.js explains.

const OPTION = "option.";

// A fragment may hold these two as they are, which keeps links readable.
const encode = (text) => encodeURIComponent(text).replaceAll("%3A", ":").replaceAll("%2F", "/");

/** A link that was cut off may end in half an escape, which then stays as it is. */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function toLink({ sitting, baseline }, places) {
  const fields = sitting ? [
    ["game", sitting.game],
    ...Object.entries(sitting.options).map(([name, value]) => [OPTION + name, JSON.stringify(value)]),
    sitting.position ? ["position", sitting.position] : ["deal", sitting.deal],
  ] : [["baseline", baseline.game]];
  const parts = fields.map(([name, value]) => `${encode(name)}=${encode(value)}`);
  const moved = Object.entries(places).map((pair) => pair.join(":"));
  if (moved.length) parts.push(`places=${moved.join(",")}`);
  if (sitting?.moves.length) parts.push(`moves=${sitting.moves.map(encode).join(",")}`);
  return `#${parts.join("&")}`;
}

/** `unread` has the names of any parts that mean nothing. */
export function fromLink(hash) {
  const link = { sitting: { options: {} }, places: {}, unread: [] };
  for (const part of hash.slice(1).split("&").filter(Boolean)) {
    const [, name, text] = /([^=]*)=?(.*)/s.exec(part);
    const list = text.split(",").filter(Boolean).map(decode);
    if (name === "moves") link.sitting.moves = list;
    else if (name === "places") link.places = Object.fromEntries(list.map((pair) => pair.split(":").map(Number)));
    else if (name === "baseline") link.baseline = decode(text);
    else if (name.startsWith(OPTION)) link.sitting.options[decode(name.slice(OPTION.length))] = typed(decode(text));
    else if (["game", "deal", "position"].includes(name)) link.sitting[name] = decode(text);
    else link.unread.push(name);
  }
  return link;
}

/** The number, truth value or null that `text` spells, or else the text. */
export function typed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
