// Cards stay where they are put. The rules do not tell one free cell or empty column from another,
// so the server may put a card in any. `places` maps such a pile to the pile in whose place it is drawn.

const CELL = "C";
const EMPTY_COLUMN = "E";

export const placeOf = (places, pile) => places[pile] ?? pile;

const firstCard = (scene, pile) => scene.piles[pile]?.cards[0]?.slice(0, 2);
const inOneRow = (one, other) => one.at[0][0][1] === other.at[0][0][1] && !one.hint && !other.hint;
const tidy = (places) => Object.fromEntries(Object.entries(places).filter(([pile, place]) => Number(pile) !== place));

/** The places once the scene `before` has become `after`. A card that arrives goes to the place `wanted`. */
export function follow(places, before, after, wanted) {
  const next = { ...places };
  for (const code of [CELL, EMPTY_COLUMN]) {
    const group = [...before.piles.keys()].filter((pile) => before.piles[pile].code === code);
    const free = new Set(group.map((pile) => placeOf(places, pile)).sort((one, other) => one - other));
    const source = (pile) => group.find((old) => firstCard(before, old) && firstCard(before, old) === firstCard(after, pile));
    const turn = (pile) => (source(pile) !== undefined ? 0 : firstCard(after, pile) ? 1 : 2);
    for (const pile of [...group].sort((one, other) => turn(one) - turn(other))) {
      const own = code === EMPTY_COLUMN ? [placeOf(places, pile)] : [];
      const wishes = [[placeOf(places, source(pile))], [wanted, ...own], own][turn(pile)];
      next[pile] = [...wishes, ...free].find((place) => free.has(place));
      free.delete(next[pile]);
    }
  }
  return tidy(next);
}

/** Whether the whole pile from the spot `source` can slide to the empty `target`, which is no move at all. */
export function canSlide(scene, source, target) {
  const [from, to] = [scene.piles[source.pile], scene.piles[target.pile]];
  const alike = from.code === CELL ? to.code === CELL : to.code === EMPTY_COLUMN;
  const faceUp = /^[^#]{2}\*?$/.test(from.cards[0] ?? "");
  return alike && faceUp && source.index === 0 && !to.cards.length && inOneRow(from, to);
}

export function swap(places, one, other) {
  return tidy({ ...places, [one]: placeOf(places, other), [other]: placeOf(places, one) });
}

/** The places of a link, unless they would put one pile on another or in another row. */
export function checked(places, { piles }) {
  const pairs = Object.entries(places);
  const fits = ([pile, place]) => piles[pile] && piles[place] && place in places && inOneRow(piles[pile], piles[place]);
  return pairs.every(fits) && new Set(Object.values(places)).size === pairs.length ? places : {};
}

/** Typed words, with each place's name changed to that of the pile drawn there. `target` is the last pile named. */
export function translate(typed, { piles }, places) {
  let target;
  const text = typed.replace(/[a-z]+ \d+\b/gi, (name) => {
    const pile = piles.findIndex((_, number) => piles[placeOf(places, number)].name === name.toLowerCase());
    if (pile < 0) return name;
    target = pile;
    return piles[pile].name;
  });
  return { text, target };
}

/** The scene as it is drawn. Piles keep their numbers, and take the names of their places. */
export function arrange(scene, places) {
  const piles = scene.piles.map((pile, number) => {
    const { name, caption, at } = scene.piles[placeOf(places, number)];
    const shift = (corners, size) => corners.map(([x, y]) => [x + at[size][0][0] - corners[0][0], y]);
    return { ...pile, name, caption, at: pile.at.map(shift) };
  });
  return { ...scene, piles };
}
