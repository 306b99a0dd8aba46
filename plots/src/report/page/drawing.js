// The board and the graph. Text enters the page only as text nodes, so a name is never markup.

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {Element} E
 * @param {E} made @param {Record<string, string | number>} attributes @param {(Node | string)[]} children
 * @returns {E}
 */
function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  children.forEach((child) => made.append(child));
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function element(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function shape(tag, attributes, children = []) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Position} position @param {{squares: string, kind: string}[]} arrows @param {boolean} isFlipped */
function drawBoard({ board, step }, arrows, isFlipped) {
  /** @param {number} place */
  const corner = (place) => {
    const seen = isFlipped ? 63 - place : place;
    return { x: (seen % 8) * 100, y: Math.floor(seen / 8) * 100 };
  };
  /** @param {string} squares */
  const ends = (squares) => [corner(placeOf(squares)), corner(placeOf(squares.slice(2)))];

  const moved = (step ? ends(step.squares) : []).map((at) => shape("rect", { ...at, width: 100, height: 100, class: "moved" }));
  const coordinates = [..."abcdefgh"].flatMap((file, index) => {
    const { x, y } = corner(index * 9);
    return [shape("text", { x: x + 86, y: 795 }, [file]), shape("text", { x: 3, y: y + 20 }, [String(8 - index)])];
  });
  const men = board.flatMap((letter, place) => (letter === "." ? [] : [shape("use", { ...corner(place), href: `#piece-${letter}` })]));
  const pointers = arrows.map(({ squares, kind }) => {
    const [from, to] = ends(squares);
    const neck = Math.hypot(to.x - from.x, to.y - from.y) - 44;
    const angle = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
    return shape("g", { class: `arrow ${kind}`, transform: `translate(${from.x + 50} ${from.y + 50}) rotate(${angle})` }, [
      shape("path", { d: `M${neck} 0H24`, "stroke-width": 13 }),
      shape("path", { d: `M${neck} -20v40l34-20z`, stroke: "none" }),
    ]);
  });
  byId("men").replaceChildren(...moved, ...coordinates, ...men, ...pointers);
}

/** @param {number | string} score @returns {number} From 4, where White mates, to 96. */
function heightOf(score) {
  const lead = typeof score === "string" ? (score.startsWith("+") ? 1 : -1) : 0.9 * Math.tanh(score / 500);
  return 50 - 46 * lead;
}

/** An analysis gives one curve. Without one, each engine has its own. @param {Game} game @param {number} plies */
function drawGraph(game, plies) {
  const scores = game.line.moves.length > 0 ? (game.scores ?? game.ownScores) : undefined;
  for (const id of ["graph", "graph-key"]) byId(id).toggleAttribute("hidden", !scores);
  if (!scores) return;
  /** @param {number} at */
  const across = (at) => (at * 1000) / game.line.moves.length;
  /** @param {(at: number) => boolean} isShown */
  const points = (isShown) => scores.flatMap((score, at) => (score !== null && isShown(at) ? [`${across(at)} ${heightOf(score)}`] : []));
  /** @param {string[]} through @param {string} kind */
  const curve = (through, kind) => shape("path", { d: through.length > 0 ? `M${through.join("L")}` : "", class: kind });
  /** @param {number} side */
  const ownPoints = (side) => points((at) => (game.line.firstPly + at + 1) % 2 === side);

  const curves = game.scores ? [curve(points(() => true), "first")] : [curve(ownPoints(0), "first"), curve(ownPoints(1), "second")];
  const marks = points((at) => Boolean(game.notes[at]?.mark)).map((point) => `M${point}h0`);
  byId("graph").replaceChildren(
    shape("path", { d: "M0 50H1000", class: "level" }),
    ...curves,
    shape("path", { d: marks.join(""), class: "marked" }),
    shape("path", { d: `M${across(plies)} 0V100`, class: "cursor" }),
  );
  byId("graph-key").textContent = game.scores
    ? "White’s lead by the analysis, with a dot for each mark."
    : "White’s lead, as White saw it (solid) and as Black did (dashed).";
}

