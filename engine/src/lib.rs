//! A forced-capture chess engine: board, search, NNUE, UCI and XBoard.
