// The game on the board, and the ways to move through it.

/** A drag of fewer pixels is a tap. */
const SWIPE = 30;
/** Browsers refuse to change the address many times a second, so it follows when the moves pause. */
const ADDRESS_DELAY_MS = 350;

const viewer = /** @type {HTMLDialogElement} */ (byId("viewer"));
/** @type {View | undefined} */
let view;
let isFlipped = false;
let addressTimer = 0;

/** @param {Album} album @param {Game} game @param {Spot} [spot] @returns {string} */
function addressOf(album, game, spot) {
  const line = spot?.variation ? `/${spot.variation.key}/${spot.depth}` : "";
  return `#${album.slug}/game/${game.key}${spot ? `/${spot.plies}${line}` : ""}`;
}

/** The nearest position that the game has. @param {Game} game @param {(string | undefined)[]} words @returns {Spot} */
function spotOf(game, [pliesText, key, depthText]) {
  /** @param {string | undefined} text @param {number} least @param {number} most */
  const within = (text, least, most) => Math.min(Math.max(parseInt(text ?? "", 10) || 0, least), most);
  const plies = within(pliesText, 0, game.line.moves.length);
  const variation = game.notes[plies]?.variations?.find((it) => it.key === key);
  return { plies, variation, depth: variation ? within(depthText, 1, variation.line.moves.length) : 0 };
}

/** @param {Album} album @param {Game} game @param {Spot} spot */
function showGame(album, game, spot) {
  view = { album, game, positions: unfold(game.line), spot };
  byId("moves").replaceChildren(...moveList(view));
  byId("all").setAttribute("href", `#${album.slug}/games`);
  for (const [id, offset] of Object.entries({ earlier: -1, later: 1 })) {
    const other = album.games[album.games.indexOf(game) + offset];
    byId(id).hidden = !other;
    if (other) byId(id).setAttribute("href", addressOf(album, other));
  }
  draw(view);
}

/** @param {View} view */
function draw(view) {
  const { album, game, positions, spot } = view;
  const shown = spot.variation ? unfold(spot.variation.line)[spot.depth] : positions[spot.plies];
  drawBoard(shown, arrowsOf(view, shown), isFlipped);
  drawGraph(game, spot.plies);
  (isFlipped ? ["upper", "lower"] : ["lower", "upper"]).forEach((id, side) => {
    const [name, clock] = byId(id).children;
    const left = spot.variation ? null : clockOf(game, side, spot.plies);
    byId(id).className = `player ${SIDES[side].toLowerCase()} ${shown.ply % 2 === side ? "to-move" : ""}`;
    name.textContent = album.players[game.players[side]];
    clock.textContent = left === null ? "" : clockText(left);
  });
  const hadFocus = byId("commentary").contains(document.activeElement);
  byId("commentary").replaceChildren(...commentary(view, shown));
  byId("game").classList.toggle("in-variation", Boolean(spot.variation));
  byId("share").setAttribute("href", addressOf(album, game, spot));
  byId("share").textContent = "Link to this move";
  for (const id of Object.keys(TARGETS)) byId(id)?.toggleAttribute("disabled", !TARGETS[id](view));
  if (hadFocus || document.activeElement?.matches(":disabled")) viewer.focus({ preventScroll: true });
  markCurrentMove(spot);
}

/** @param {Spot} spot */
function markCurrentMove({ plies, variation, depth }) {
  const list = byId("moves");
  const played = /** @type {HTMLElement | undefined} */ (list.children[plies - 1]);
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = variation ? viewer.querySelector(`[data-variation="${variation.key}"][data-depth="${depth}"]`) : played;
  current?.setAttribute("aria-current", "true");
  // Only the list scrolls, so that the board stays in view.
  const top = played?.offsetTop ?? 0;
  if (top < list.scrollTop || top + (played?.offsetHeight ?? 0) > list.scrollTop + list.clientHeight) list.scrollTop = top - list.clientHeight / 2;
}

/** Where each control leads, if anywhere. @type {Record<string, (view: View) => Spot | false | undefined>} */
const TARGETS = {
  first: ({ spot }) => (spot.plies > 0 || spot.depth > 0) && { plies: 0, depth: 0 },
  back: ({ spot }) => {
    if (spot.depth > 1) return { ...spot, depth: spot.depth - 1 };
    return spot.variation ? { plies: spot.plies, depth: 0 } : spot.plies > 0 && { plies: spot.plies - 1, depth: 0 };
  },
  forward: (view) => {
    const { game, spot } = view;
    if (spot.variation) return spot.depth < spot.variation.line.moves.length && { ...spot, depth: spot.depth + 1 };
    if (game.line.moves.length === 0) return TARGETS.enter(view);
    return spot.plies < game.line.moves.length && { plies: spot.plies + 1, depth: 0 };
  },
  last: ({ game, spot }) => {
    const end = (spot.variation ?? game).line.moves.length;
    return spot.variation ? spot.depth < end && { ...spot, depth: end } : spot.plies < end && { plies: end, depth: 0 };
  },
  mark: ({ game, spot }) => {
    const marked = Object.keys(game.notes).map(Number).filter((plies) => game.notes[plies]?.mark || game.notes[plies]?.mates);
    return marked.length > 0 && { plies: marked.find((plies) => plies > spot.plies) ?? marked[0], depth: 0 };
  },
  enter: ({ game, spot }) => {
    const all = game.notes[spot.plies]?.variations ?? [];
    return all.length > 0 && { plies: spot.plies, variation: all[(all.findIndex((it) => it === spot.variation) + 1) % all.length], depth: 1 };
  },
  leave: ({ spot }) => spot.variation && { plies: spot.plies, depth: 0 },
};
/** @type {Record<string, string | undefined>} */
const KEYS = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last", m: "mark", ArrowDown: "enter", ArrowUp: "leave", f: "flip" };

/** @param {Spot | false | undefined} spot */
function goTo(spot) {
  if (!view || !spot) return;
  view.spot = spot;
  draw(view);
  const address = addressOf(view.album, view.game, spot);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", address), ADDRESS_DELAY_MS);
}

/** @param {string} control */
function operate(control) {
  if (!view) return;
  if (control === "flip") isFlipped = !isFlipped;
  goTo(control === "flip" ? view.spot : TARGETS[control](view));
}

document.addEventListener("keydown", (event) => {
  const control = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!view || !control || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  operate(control);
});
for (const button of byId("controls").children) button.addEventListener("click", () => operate(button.id));
byId("side").addEventListener("click", ({ target }) => {
  const { plies, variation, depth } = /** @type {HTMLElement} */ (target).dataset;
  if (view && plies) goTo(spotOf(view.game, [plies, variation, depth]));
});
byId("graph").addEventListener("click", ({ clientX }) => {
  const { left, width } = byId("graph").getBoundingClientRect();
  if (view) goTo(spotOf(view.game, [(((clientX - left) / width) * view.game.line.moves.length).toFixed(0)]));
});

let pressedAt = 0;
byId("board").addEventListener("pointerdown", ({ clientX }) => (pressedAt = clientX));
byId("board").addEventListener("pointerup", ({ clientX, button }) => {
  const { left, width } = byId("board").getBoundingClientRect();
  const isForward = Math.abs(clientX - pressedAt) >= SWIPE ? clientX < pressedAt : clientX > left + width / 2;
  if (button === 0) operate(isForward ? "forward" : "back");
});
byId("share").addEventListener("click", (event) => {
  const link = /** @type {HTMLAnchorElement} */ (byId("share"));
  // Following the link would scroll the answer out of view.
  event.preventDefault();
  history.replaceState(null, "", link.href);
  /** @param {string} words */
  const say = (words) => () => (link.textContent = words);
  // A page that is served without HTTPS has no clipboard.
  const copied = navigator.clipboard?.writeText(link.href) ?? Promise.reject();
  copied.then(say("The link is copied"), say("The link is in the address bar"));
});

