// A game in the address: #game=ID&deal=17&moves=draw,7H>8S, with `option.NAME` for each option.

const OPTION = "option.";

// A fragment may hold these two as they are, which keeps links readable.
const encode = (text) => encodeURIComponent(text).replaceAll("%3A", ":").replaceAll("%2F", "/");

export function toLink({ game, options, deal, position, moves }) {
  const fields = [["game", game], ...Object.entries(options).map(([name, value]) => [OPTION + name, JSON.stringify(value)])];
  fields.push(position ? ["position", position] : ["deal", deal]);
  const parts = fields.map(([name, value]) => `${encode(name)}=${encode(value)}`);
  if (moves.length) parts.push(`moves=${moves.map(encode).join(",")}`);
  return `#${parts.join("&")}`;
}

export function fromLink(hash) {
  const sitting = { options: {} };
  for (const part of hash.slice(1).split("&").filter(Boolean)) {
    const [name, text = ""] = part.split("=");
    const value = decodeURIComponent(text);
    if (name === "moves") sitting.moves = text.split(",").filter(Boolean).map(decodeURIComponent);
    else if (name.startsWith(OPTION)) sitting.options[name.slice(OPTION.length)] = typed(value);
    else sitting[name] = value;
  }
  return sitting;
}

/** The number, truth value or null that `text` spells, or else the text. */
export function typed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
