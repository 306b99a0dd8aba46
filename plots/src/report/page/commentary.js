// What is said of the position on the board.

/**
 * @typedef {{plies: number, variation?: Variation, depth: number}} Spot A position of a game. In a
 *     variation of the move at `plies`, `depth` moves of that have been played.
 * @typedef {{album: Album, game: Game, positions: Position[], spot: Spot}} View
 */

const SIDES = ["White", "Black"];

/** @param {number | string} score @returns {string} */
function scoreText(score) {
  if (typeof score === "number") return (score < 0 ? "−" : "+") + (Math.abs(score) / 100).toFixed(2);
  const [side, moves] = [SIDES[score.startsWith("+") ? 0 : 1], score.slice(1)];
  return moves === "0" ? `${side} has mated` : `${side} mates in ${moves}`;
}

/** @param {number} milliseconds @returns {string} Such as "1:02.5". */
function clockText(milliseconds) {
  const tenths = Math.floor(milliseconds / 100);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** @param {number} milliseconds @returns {string} */
function timeText(milliseconds) {
  return milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

/** @param {Album} album @param {Game} game @param {Fault} fault @returns {string} */
function faultText(album, game, fault) {
  return `${album.players[game.players[fault.side]]} ${fault.words}.`;
}

/** @param {string} words @param {Spot} spot @param {string} kind */
function moveButton(words, { plies, variation, depth }, kind = "") {
  const place = { "data-plies": plies, "data-variation": variation?.key ?? "", "data-depth": depth };
  return element("button", { class: `move ${kind}`, tabindex: variation || kind === "marked" ? 0 : -1, ...place }, [words]);
}

/** @param {View} view @returns {HTMLElement[]} */
function moveList({ game, positions }) {
  return positions.slice(1).map((position, index) => {
    const [plies, note] = [index + 1, game.notes[index + 1]];
    const kind = note?.mark || note?.mates ? "marked" : plies <= game.book ? "book" : "";
    return moveButton(moveName(position, index === 0) + (note?.mark ?? ""), { plies, depth: 0 }, kind);
  });
}

/** What the record and the analysis say of the game's move at `plies`. @param {View} view @returns {string[]} */
function moveFacts({ game, spot: { plies } }) {
  const [score, own, depth, time] = [game.scores?.[plies], game.ownScores?.[plies], game.depths?.[plies], game.times?.[plies]];
  const note = game.notes[plies];
  const givenBack = note?.givenBack ? `, of which ${timeText(note.givenBack)} was given back` : "";
  return [
    plies > 0 && plies <= game.book ? "From the book." : "",
    plies === game.turningPoint ? "The turning point." : "",
    note?.mates ? `This ${note.mates}.` : "",
    score == null ? "" : `Analysis: ${scoreText(score)}.`,
    own == null ? "" : `The engine’s own score: ${scoreText(own)}${depth == null ? "" : ` at depth ${depth}`}.`,
    time == null ? "" : `It took ${timeText(time)}${givenBack}.`,
  ].filter(Boolean);
}

/** @param {Variation} variation @param {string} played @returns {string} */
function lineText({ key }, played) {
  if (key === "better") return `is in the line that was better than ${played}`;
  return key === "refutation" ? `is in the refutation of ${played}` : "is in one of the best lines.";
}

/** @param {View} view @param {Position} shown @returns {HTMLElement[]} */
function commentary(view, shown) {
  const { album, game, positions, spot } = view;
  const note = game.notes[spot.plies];
  const name = spot.plies === 0 ? "The start." : moveName(positions[spot.plies], true) + (note?.mark ?? "");
  const words = spot.variation ? [lineText(spot.variation, name)] : moveFacts(view);
  const said = [element("p", {}, [element("b", {}, [spot.variation ? moveName(shown, true) : name]), ` ${words.join(" ")}`])];

  const isEnd = !spot.variation && spot.plies === positions.length - 1;
  for (const fault of game.faults.filter(() => isEnd)) said.push(element("p", { class: "fault" }, [faultText(album, game, fault)]));
  for (const variation of note?.variations ?? []) {
    const moves = unfold(variation.line).slice(1);
    const buttons = moves.map((it, index) => moveButton(moveName(it, index === 0), { plies: spot.plies, variation, depth: index + 1 }));
    said.push(element("p", {}, [`${variation.label}: `, ...buttons]));
  }
  if (shown.due.length > 0) said.push(element("p", { id: "due" }, [`${SIDES[shown.ply % 2]} must capture: ${shown.due.map((it) => it.san).join(", ")}.`]));
  if (note?.comment && !spot.variation) said.push(element("p", {}, [element("i", {}, [note.comment])]));
  if (game.finding && !spot.variation && (spot.plies === 0 || isEnd)) said.push(element("p", {}, [`${game.finding}.`]));
  return said;
}

/** @param {View} view @param {Position} shown @returns {{squares: string, kind: string}[]} */
function arrowsOf({ game, positions, spot }, shown) {
  const arrows = shown.due.map(({ squares }) => ({ squares, kind: "due" }));
  if (spot.variation) return arrows;
  const refutation = game.notes[spot.plies]?.variations?.find((it) => it.key === "refutation");
  const reply = refutation && unfold(refutation.line)[1].step;
  if (reply) arrows.push({ squares: reply.squares, kind: "refutation" });
  for (const { refused } of game.faults) {
    if (refused && spot.plies === positions.length - 1) arrows.push({ squares: refused, kind: "refused" });
  }
  return arrows;
}

