// Shows whatever the address names after its `#`, so that any place can be linked to.

/** @param {Album} album @param {Game[]} games @param {(game: Game) => Spot | undefined} openAt */
function showList(album, games, openAt) {
  const rows = games.map((game) => {
    const remarks = [...game.faults.map((fault) => faultText(album, game, fault)), ...(game.finding ? [`${game.finding}.`] : [])];
    const link = element("a", { href: addressOf(album, game, openAt(game)) }, [game.title, ...remarks.map((it) => element("small", {}, [it]))]);
    return element("li", {}, [link]);
  });
  byId("list").replaceChildren(element("p", {}, [album.omission ?? ""]), element("ul", {}, rows));
}

/** @param {string} title @param {boolean} hasBoard */
function openViewer(title, hasBoard) {
  byId("viewer-title").textContent = title;
  byId("list").hidden = hasBoard;
  byId("game").hidden = byId("help").hidden = !hasBoard;
  if (!viewer.open) viewer.showModal();
  viewer.focus();
  viewer.scrollTop = 0;
}

function followAddress() {
  clearTimeout(addressTimer);
  const [slug, kind, which = "", ...rest] = location.hash.slice(1).split("/");
  const album = kind ? albumOf(slug) : undefined;
  const game = kind === "game" ? album?.games.find((it) => it.key === which) : undefined;
  const wanted = which.split("-").map(Number);
  const names = wanted.map((player) => album?.players[player] ?? "nobody");
  view = undefined;
  if (!album) {
    viewer.close();
  } else if (game) {
    openViewer(game.title, true);
    showGame(album, game, spotOf(game, rest));
  } else if (kind === "pairing") {
    openViewer(names.join(" and "), false);
    showList(album, album.games.filter((it) => [...it.players].sort((a, b) => a - b).join("-") === which), () => undefined);
  } else if (kind === "faults") {
    openViewer(`Forfeits and violations of ${names[0]}`, false);
    const games = album.games.filter((it) => it.faults.some((fault) => it.players[fault.side] === wanted[0]));
    showList(album, games, (it) => ({ plies: it.line.moves.length, depth: 0 }));
  } else {
    openViewer(`${kind === "game" ? "That game is not in this page. " : ""}The games of ${album.name}`, false);
    showList(album, album.games, () => undefined);
  }
}

/** The page behind keeps its place, and the browser's Back returns to the game. */
function closeViewer() {
  history.pushState(null, "", location.href.split("#")[0]);
  followAddress();
}

byId("close").addEventListener("click", closeViewer);
viewer.addEventListener("cancel", closeViewer);
addEventListener("hashchange", followAddress);
followAddress();
