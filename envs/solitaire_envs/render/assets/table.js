"use strict";
// Draws what page.py makes of a scene. A plain script, so that a report can hold it inline.

const Table = (() => {
  const NARROW = 520;
  const NOTES = 30;  // the height of the line above the cards
  const SHORT = 0.8;
  const TALL = 700;  // a wide table grows past this only for a very long column
  const SUITS = {
    C: ["clubs", "#1a1c22", "M0-50a23 23 0 0 1 19 36A23 23 0 1 1 5 15Q6 38 18 50h-36Q-6 38-5 15A23 23 0 1 1-19-14 23 23 0 0 1 0-50"],
    D: ["diamonds", "#c8102e", "M0-52Q17-23 40 0 17 23 0 52-17 23-40 0-17-23 0-52"],
    H: ["hearts", "#c8102e", "M0 48C-12 26-47 4-47-21A24 24 0 0 1 0-27 24 24 0 0 1 47-21C47 4 12 26 0 48"],
    S: ["spades", "#1a1c22", "M0-50C12-28 44-12 44 12A20 20 0 0 1 5 19Q7 39 18 50h-36Q-7 39-5 19A20 20 0 0 1-44 12C-44-12-12-28 0-50"],
  };
  const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
  // The heights of a number card's pips: in each outer column, and in the middle one.
  const PIPS = {
    2: [[], [-1, 1]], 3: [[], [-1, 0, 1]], 4: [[-1, 1], []], 5: [[-1, 1], [0]], 6: [[-1, 0, 1], []],
    7: [[-1, 0, 1], [-0.5]], 8: [[-1, 0, 1], [-0.5, 0.5]], 9: [[-1, -0.33, 0.33, 1], [0]],
    T: [[-1, -0.33, 0.33, 1], [-0.67, 0.67]],
  };
  const CROWNS = {
    J: "M-50 25Q-58-40 5-34 30-62 62-52 44-44 34-24 52-8 50 25z",
    Q: "M-44 25-60-30Q-30 2-26-42-8-8 0-54 8-8 26-42 30 2 60-30L44 25z",
    K: "M-50 25-60-38-26-8-7-34v-8h-12v-12h12v-12h14v12h12v12h-12v8L26-8 60-38 50 25z",
  };

  function make(tag, className, text) {
    return Object.assign(document.createElement(tag), { className, textContent: text ?? "" });
  }

  function picture(radius, shapes) {
    const box = `${-radius} ${-radius} ${2 * radius} ${2 * radius}`;
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${box}">${shapes}</svg>`;
    return `url("data:image/svg+xml,${encodeURIComponent(svg)}")`;
  }

  function pip(suit, transform = "", ink = SUITS[suit][1]) {
    return `<path d="${SUITS[suit][2]}" fill="${ink}" transform="${transform}"/>`;
  }

  function artwork(rank, suit) {
    if (rank in CROWNS) {
      return picture(200, `<rect x="-135" y="-190" width="270" height="380" rx="18" fill="#f8ecc8"
        stroke="${SUITS[suit][1]}" stroke-width="7"/>${pip(suit, "translate(0 80) scale(1.5)")}
        <path d="${CROWNS[rank]}M-48 33h96v11h-96z" fill="#d9a520" transform="translate(0 -85) scale(1.5)"/>`);
    }
    if (rank === "A") return picture(80, pip(suit));
    const [outer, middle] = PIPS[rank];
    const places = [...outer.flatMap((y) => [[-1, y], [1, y]]), ...middle.map((y) => [0, y])];
    const placed = ([x, y]) => pip(suit, `translate(${100 * x} ${165 * y}) rotate(${y > 0 ? 180 : 0})`);
    return picture(220, places.map(placed).join(""));
  }

  const faces = new Map();

  function cardElement(text) {
    if (!faces.has(text)) {
      const [rank, suit] = text;
      const card = make("div", text === "##" ? "card back" : "card");
      if (text !== "##") {
        card.append(make("span", "rank", rank.replace("T", "10")));
        card.style.color = SUITS[suit][1];
        card.style.setProperty("--pip", picture(53, pip(suit)));
        card.style.setProperty("--art", artwork(rank, suit));
      }
      card.dataset.card = text;
      faces.set(text, card);
    }
    return faces.get(text).cloneNode(true);
  }

  function placeElement({ hint, caption }) {
    const place = make("div", "place", hint ? "" : caption);
    if (hint) place.style.backgroundImage = picture(100, pip(hint, "", "#ffffff55"));
    return place;
  }

  function spoken(text) {
    return text === "##" ? "face-down card" : `${RANKS[text[0]] ?? text[0]} of ${SUITS[text[1]][0]}`;
  }

  return class {
    /** Each card and empty place: {pile, name, index, text, element, x, y, width, height}. An empty place has index 0. */
    spots = [];
    /** The time that a card takes to move, in milliseconds. */
    pace = 170;

    /** `onDraw` is called whenever the elements have been made anew. With `fits`, the table keeps within the host's height. */
    constructor(host, onDraw = () => {}, fits = false) {
      Object.assign(this, { host, onDraw, fits });
      this.notes = make("p", "notes");
      this.felt = make("div", "felt");
      this.frame = make("div", "table");
      this.frame.append(this.notes, this.felt);
      host.append(this.frame);
      new ResizeObserver(() => {
        if (this.scene && this.drawnIn !== String(this.room())) requestAnimationFrame(() => this.draw());
      }).observe(host);
    }

    room() {
      return [this.host.clientWidth, this.fits ? this.host.clientHeight - NOTES : Infinity];
    }

    /** With `animate`, cards travel from where they were, and new ones from the pile `origin`. */
    show(scene, animate = false, origin = null) {
      const moving = animate && this.pace && !matchMedia("(prefers-reduced-motion)").matches;
      const before = moving && this.spots.map((spot) => ({ ...spot, box: spot.element.getBoundingClientRect() }));
      this.scene = scene;
      this.draw();
      if (moving) this.animate(before, origin);
    }

    draw() {
      const { scene, felt, frame } = this;
      frame.style.setProperty("--width", scene.size[0][0]);
      const [across, down] = this.room();
      const widest = (width, height) => Math.min(across, down * width / height);
      const narrow = Number(widest(scene.size[0][0], Math.min(TALL, scene.size[0][1])) < NARROW);
      const [width, whole] = scene.size[narrow];
      // A scene keeps room for its longest column. Until that is needed, the cards can be larger.
      const ends = scene.piles.map(({ at, size }) => at[narrow].at(-1)[1] + size[narrow][1]);
      const used = Math.max(0, ...ends, ...scene.labels.map(({ at }) => at[narrow][1] + 10));
      const height = this.fits && used <= SHORT * whole ? SHORT * whole : whole;
      frame.style.setProperty("--widest", `${widest(width, height)}px`);
      const scale = felt.clientWidth / width;
      frame.style.setProperty("--scale", Math.min(1, scale));
      this.drawnIn = String([across, down]);
      const put = (element, [x, y]) => Object.assign(element.style, { left: `${x * scale}px`, top: `${y * scale}px` });
      const elements = [];
      this.spots = [];
      scene.piles.forEach((pile, number) => {
        const add = (element, index) => {
          element.style.setProperty("--w", `${pile.size[narrow][0] * scale}px`);
          element.style.setProperty("--h", `${pile.size[narrow][1] * scale}px`);
          put(element, pile.at[narrow][index]);
          elements.push(element);
          return element;
        };
        const spot = (element, index, text) => {
          element.role = "img";
          element.ariaLabel = text ? `${spoken(text)}, ${pile.name}` : `${pile.name}, empty`;
          const [x, y] = pile.at[narrow][index].map((length) => length * scale);
          const [width, height] = pile.size[narrow].map((length) => length * scale);
          this.spots.push({ pile: number, name: pile.name, index, text, element, x, y, width, height });
        };
        const place = add(placeElement(pile), 0);
        if (!pile.cards.length) spot(place, 0, "");
        else place.ariaHidden = true;
        pile.cards.forEach((card, index) => {
          const element = add(cardElement(card.slice(0, 2)), index);
          const looks = { marked: card.includes("*"), dimmed: card.includes("-"), small: pile.small };
          looks.fanned = pile.fan === "right" && index < pile.cards.length - 1;
          element.classList.add(...Object.keys(looks).filter((look) => looks[look]));
          spot(element, index, card.slice(0, 2));
        });
      });
      for (const { text, tone, at } of scene.labels) {
        elements.push(make("span", `label ${tone}`, text));
        put(elements.at(-1), at[narrow]);
      }
      frame.classList.toggle("narrow", narrow === 1);
      frame.classList.toggle("grid", scene.piles.every((pile) => pile.small));
      felt.style.height = `${height * scale}px`;
      const focused = felt.contains(document.activeElement);
      felt.replaceChildren(...elements);
      this.notes.replaceChildren(...scene.notes.map((note) => make("span", "", note)));
      this.onDraw(focused);
    }

    animate(before, origin) {
      const timing = { duration: this.pace, easing: "ease-out" };
      const left = new Set(before.filter((spot) => spot.text));
      const source = before.findLast((spot) => spot.pile === origin);
      const claim = (test) => {
        const found = [...left].find(test);
        left.delete(found);
        return found;
      };
      const samePlace = (old, spot) => old.name === spot.name && old.index === spot.index;
      const cards = this.spots.filter((spot) => spot.text).map((spot) => ({
        ...spot,
        box: spot.element.getBoundingClientRect(),
        old: claim((old) => samePlace(old, spot) && old.text === spot.text),
      }));
      for (const card of cards) {
        const turned = !card.old && claim((old) => samePlace(old, card) && old.text === "##");
        const old = card.old ?? (card.text !== "##" && claim((old) => old.text === card.text));
        const from = (old || (!turned && source))?.box;
        if (from) {
          const [x, y] = [from.x - card.box.x, from.y - card.box.y];
          const flight = { translate: [`${x}px ${y}px`, "0 0"], zIndex: card.old ? ["auto", "auto"] : [2, 2] };
          if (Math.hypot(x, y) > 1) card.element.animate(flight, timing);
        } else {
          card.element.animate(turned ? { scale: ["0 1", "1 1"] } : { opacity: [0, 1] }, timing);
        }
      }
      for (const { element } of left) {
        element.inert = true;
        this.felt.prepend(element);
        element.animate({ opacity: [1, 1, 0] }, timing).onfinish = () => element.remove();
      }
    }

    spot(pile, index) {
      return this.spots.find((spot) => spot.pile === pile && spot.index === index);
    }
  };
})();
