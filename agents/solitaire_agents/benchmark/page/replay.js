// Two stored games side by side, or one beside its transcript, on tables that table.js draws.
const { games, parts } = JSON.parse(document.getElementById("replays").textContent);
const control = (id) => document.getElementById(id);
const slider = control("move");
let game, timer;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class Side {
  constructor() {
    const panel = (this.panel = add(control("sides"), "div"));
    this.heading = add(panel, "h3");
    this.list = add(panel, "div", { className: "moves", role: "group" });
    this.list.onclick = ({ target }) => target.value && jump(Number(target.value));
    this.list.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step) return;
      jump(Math.max(1, Number(event.target.value) + step));
      this.current.focus();
    };
    this.table = new Table(add(panel, "div", { className: "baize" }), undefined, true);
    this.transcript = add(panel, "div", { className: "transcript", tabIndex: 0, role: "region", ariaLabel: "Transcript" });
  }

  load(replay) {
    this.replay = replay;
    this.panel.hidden = !replay;
    if (!replay) return;
    this.panel.classList.toggle("alone", game.sides.length === 1);
    this.transcript.hidden = !replay.transcript.length;
    this.list.ariaLabel = `Moves of ${replay.agent}`;
    this.list.replaceChildren();
    replay.moves.forEach((move, index) => add(this.list, "button", { textContent: move, value: index + 1, tabIndex: -1 }));
    this.list.children[game.shared]?.classList.add("parting");
    this.shown = null;
  }

  // The requests that were made in the position on the table.
  showTranscript(move) {
    this.transcript.replaceChildren();
    for (const entry of this.replay.transcript.filter((each) => each.move === move)) {
      const prompt = add(this.transcript, "details");
      add(prompt, "summary", { textContent: `Prompt: ${entry.prompt_tokens} tokens` });
      add(prompt, "pre", { textContent: entry.prompt });
      if (entry.thinking) add(this.transcript, "pre", { className: "quiet", textContent: entry.thinking });
      add(this.transcript, "pre", { className: "reply", textContent: entry.text });
      if (entry.refusal) add(this.transcript, "p", { className: "note", textContent: `Refused: ${entry.refusal}` });
    }
  }

  show(wanted) {
    if (!this.replay) return;
    const { agent, result, moves, frames } = this.replay;
    const move = Math.min(wanted, moves.length);
    if (move === this.shown) return;
    this.heading.textContent = `${agent} (${result}): move ${move} of ${moves.length}`;
    const [size, notes, piles, labels] = frames[move];
    const part = (number) => parts[number];
    const scene = { size: part(size), notes: part(notes), piles: piles.map(part), labels: labels.map(part) };
    this.table.pace = Math.min(170, 800 / control("speed").value);
    this.table.show(scene, this.shown !== null && Math.abs(move - this.shown) === 1);
    this.shown = move;
    this.showTranscript(move);

    // One button of the list is in the tab order, and the arrow keys reach the others.
    if (this.current) Object.assign(this.current, { ariaCurrent: null, tabIndex: -1 });
    this.current = this.list.children[Math.max(0, move - 1)];
    if (!this.current) return;
    Object.assign(this.current, { ariaCurrent: move ? "step" : null, tabIndex: 0 });
    this.list.scrollTop = this.current.offsetTop - this.list.clientHeight / 3;
    this.list.scrollLeft = this.current.offsetLeft - this.list.clientWidth / 3;
  }
}

const sides = [new Side(), new Side()];

function go(move) {
  slider.value = move;
  for (const side of sides) side.show(slider.valueAsNumber);
}

function pause() {
  timer = clearTimeout(timer);
  control("play").textContent = "Play";
}

function jump(move) {
  pause();
  go(move);
}

function playOn() {
  go(slider.value === slider.max ? 0 : slider.valueAsNumber + 1);
  if (slider.value === slider.max) return pause();
  control("play").textContent = "Pause";
  timer = setTimeout(playOn, 1000 / control("speed").value);
}

function choose() {
  game = games[control("game").value];
  history.replaceState({ game: control("game").value }, "");
  slider.max = Math.max(...game.sides.map(({ moves }) => moves.length));
  sides.forEach((side, index) => side.load(game.sides[index]));
  const choices = game.sides.map(({ agent, moves }) => `${agent} ${game.shared < moves.length ? `plays ${moves[game.shared]}` : "stops"}`);
  control("differ").disabled = game.sides.length === 1;
  control("parting").textContent = control("differ").disabled ? "" : `They first differ at move ${game.shared + 1}: ${choices.join(", and ")}.`;
  jump(0);
}

games.forEach(({ deal, sides: [first, second] }, index) => {
  const [winner, loser] = first.result === "won" ? [first, second] : [second, first];
  const name = deal.length > 20 ? `${deal.slice(0, 11)}…` : deal;
  control("game").add(new Option(`Deal ${name}: ${second ? `${winner.agent} beats ${loser.agent}` : `${first.agent}'s transcript`}`, index));
});
// Back must bring the same deal to the menu and the boards, so the page restores it, not the browser.
if (history.state?.game in games) control("game").value = history.state.game;
control("game").onchange = choose;
slider.oninput = () => jump(slider.valueAsNumber);
control("differ").onclick = () => jump(game.shared + 1);
control("first").onclick = () => jump(0);
control("back").onclick = () => jump(slider.valueAsNumber - 1);
control("play").onclick = () => (timer ? pause() : playOn());
control("next").onclick = () => jump(slider.valueAsNumber + 1);
control("last").onclick = () => jump(slider.max);
choose();
