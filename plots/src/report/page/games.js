// The games that the page holds. Nothing here knows the rules: each move says which squares change.

/**
 * @typedef {number | string | null} Score White's lead in centipawns, or "+3" if White mates in 3.
 *
 * @typedef {object} Line
 * @property {string} board A letter or a dot for each square, from a8 to h1.
 * @property {number} firstPly Even if White is to move.
 * @property {string} due The captures that are due at its start, as in "exd5e4d5 Nxd5c3d5".
 * @property {string[]} moves Each has its SAN, its squares with any others that change, and the
 *     captures that are then due: "O-O e1g1f1Rh1. Bxf2+c5f2".
 *
 * @typedef {{key: string, label: string, line: Line}} Variation
 * @typedef {{mark?: string, mates?: string, comment?: string, givenBack?: number, variations?: Variation[]}} Note
 * @typedef {{side: number, words: string, isForfeit: boolean, refused: string | null}} Fault
 *
 * @typedef {object} Game Its arrays and notes are indexed by the plies played. Times are in milliseconds.
 * @property {string} key
 * @property {string} title
 * @property {number[]} players
 * @property {Line} line
 * @property {number} book How many plies come from the book.
 * @property {(number | null)[]} firstClocks White's and Black's.
 * @property {Record<number, Note | undefined>} notes
 * @property {Fault[]} faults
 * @property {string} [finding]
 * @property {number} [turningPoint]
 * @property {Score[]} [scores] From an analysis.
 * @property {Score[]} [ownScores] From the engine that moved.
 * @property {(number | null)[]} [depths]
 * @property {(number | null)[]} [times]
 * @property {(number | null)[]} [clocks]
 *
 * @typedef {{slug: string, name: string, players: string[], omission: string | null, games: Game[]}} Album
 * @typedef {{san: string, squares: string}} Step
 * @typedef {{board: string[], ply: number, step: Step | null, due: Step[]}} Position
 */

/** @type {Map<string, Album>} */
const albums = new Map();

/** @param {string} slug @returns {Album | undefined} */
function albumOf(slug) {
  const data = document.getElementById(`${slug}/data`);
  if (data && !albums.has(slug)) albums.set(slug, { slug, ...JSON.parse(data.textContent ?? "") });
  return albums.get(slug);
}

/** @param {string} square Such as "e4"; any more letters are ignored. @returns {number} */
function placeOf(square) {
  return (8 - Number(square[1])) * 8 + "abcdefgh".indexOf(square[0]);
}

/** @param {string[]} words @returns {Step[]} */
function readSteps(words) {
  return words.filter(Boolean).map((word) => ({ san: word.slice(0, -4), squares: word.slice(-4) }));
}

/** @param {Line} line @returns {Position[]} The first position, and the one after each move. */
function unfold(line) {
  /** @type {Position[]} */
  const positions = [{ board: [...line.board], ply: line.firstPly, step: null, due: readSteps(line.due.split(" ")) }];
  for (const move of line.moves) {
    const [san, changes, ...due] = move.split(" ");
    const before = positions[positions.length - 1];
    const board = [...before.board];
    board[placeOf(changes.slice(2))] = board[placeOf(changes)];
    board[placeOf(changes)] = ".";
    for (let at = 4; at < changes.length; at += 3) board[placeOf(changes.slice(at))] = changes[at + 2];
    positions.push({ board, ply: before.ply + 1, step: { san, squares: changes.slice(0, 4) }, due: readSteps(due) });
  }
  return positions;
}

/**
 * The move that led to `position`. White's always has its number.
 * @param {Position} position @param {boolean} isNumbered @returns {string}
 */
function moveName({ ply, step }, isNumbered) {
  const number = ply % 2 === 1 ? `${(ply + 1) / 2}.` : isNumbered ? `${ply / 2}...` : "";
  return number + (step?.san ?? "");
}

/** @param {Game} game @param {number} side @param {number} plies @returns {number | null} */
function clockOf(game, side, plies) {
  for (let at = plies; at > 0; at--) {
    const isOwn = (game.line.firstPly + at - 1) % 2 === side;
    if (isOwn && at > game.book) return game.clocks?.[at] ?? null;
  }
  return game.firstClocks[side];
}

