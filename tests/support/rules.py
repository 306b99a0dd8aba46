"""Forced-capture chess for entrant.py. It follows the opponent's castling, but never castles."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

Square = tuple[int, int]

STRAIGHT: list[Square] = [(1, 0), (-1, 0), (0, 1), (0, -1)]
DIAGONAL: list[Square] = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
STEPS: dict[str, list[Square]] = {
    "n": [(x, y) for x in (-2, -1, 1, 2) for y in (-2, -1, 1, 2) if abs(x) != abs(y)],
    "b": DIAGONAL,
    "r": STRAIGHT,
    "q": STRAIGHT + DIAGONAL,
    "k": STRAIGHT + DIAGONAL,
}
START: str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"


def square(name: str) -> Square:
    return ord(name[0]) - ord("a"), int(name[1]) - 1


def name_of(place: Square) -> str:
    return f"{chr(ord('a') + place[0])}{place[1] + 1}"


class Position(NamedTuple):
    pieces: dict[Square, str]
    white_to_move: bool
    en_passant: Square | None

    @staticmethod
    def from_fen(fields: list[str]) -> Position:
        pieces = {}
        for rank, row in enumerate(reversed(fields[0].split("/"))):
            cells = "".join("." * int(cell) if cell.isdigit() else cell for cell in row)
            pieces.update({(file, rank): cell for file, cell in enumerate(cells) if cell != "."})
        return Position(pieces, fields[1] == "w", None if fields[3] == "-" else square(fields[3]))

    def after(self, move: str) -> Position:
        origin, target, promotion = square(move[:2]), square(move[2:4]), move[4:]
        pieces, passed = dict(self.pieces), None
        piece = pieces.pop(origin)
        if piece in "Pp" and target == self.en_passant:
            del pieces[target[0], origin[1]]
        elif piece in "Pp" and abs(target[1] - origin[1]) == 2:
            passed = origin[0], (origin[1] + target[1]) // 2
        elif piece in "Kk" and abs(target[0] - origin[0]) == 2:
            corner = 7 if target[0] > origin[0] else 0, origin[1]
            pieces[(origin[0] + target[0]) // 2, origin[1]] = pieces.pop(corner)
        pieces[target] = (promotion.upper() if self.white_to_move else promotion) or piece
        return Position(pieces, not self.white_to_move, passed)

    def reach(self, origin: Square, kind: str) -> Iterator[Square]:
        """Where a piece other than a pawn could go, with the first piece in each direction."""
        for step in STEPS[kind]:
            file, rank = origin[0] + step[0], origin[1] + step[1]
            while 0 <= file < 8 and 0 <= rank < 8:
                yield file, rank
                if kind in "nk" or (file, rank) in self.pieces:
                    break
                file, rank = file + step[0], rank + step[1]

    def pawn_targets(self, origin: Square) -> Iterator[Square]:
        (file, rank), ahead = origin, 1 if self.white_to_move else -1
        for target in (file - 1, rank + ahead), (file + 1, rank + ahead):
            if target in self.pieces or target == self.en_passant:
                yield target
        if (file, rank + ahead) not in self.pieces:
            yield file, rank + ahead
            if rank == (1 if ahead > 0 else 6) and (file, rank + 2 * ahead) not in self.pieces:
                yield file, rank + 2 * ahead

    def is_own(self, place: Square) -> bool:
        return place in self.pieces and self.pieces[place].isupper() == self.white_to_move

    def can_take_king(self) -> bool:
        own = str.upper if self.white_to_move else str.lower
        king = next(place for place, piece in self.pieces.items() if piece == own("k").swapcase())
        behind = king[1] - 1 if self.white_to_move else king[1] + 1
        attackers = [("p", (king[0] + side, behind)) for side in (-1, 1)]
        attackers += [(kind, place) for kind in STEPS for place in self.reach(king, kind)]
        return any(self.pieces.get(place) == own(kind) for kind, place in attackers)

    def legal_moves(self) -> list[str]:
        captures: list[str] = []
        others: list[str] = []
        for origin in filter(self.is_own, self.pieces):
            kind = self.pieces[origin].lower()
            for target in self.pawn_targets(origin) if kind == "p" else self.reach(origin, kind):
                promotion = "q" if kind == "p" and target[1] in (0, 7) else ""
                move = name_of(origin) + name_of(target) + promotion
                if not self.is_own(target) and not (after := self.after(move)).can_take_king():
                    (captures if len(after.pieces) < len(self.pieces) else others).append(move)
        return captures or others
