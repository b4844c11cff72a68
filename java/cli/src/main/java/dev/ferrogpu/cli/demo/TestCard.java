package dev.ferrogpu.cli.demo;

import java.util.List;

/** The picture that the demo draws for itself. It needs no fonts and no display. */
final class TestCard {
  private static final int WIDTH = 1024;
  private static final int HEIGHT = 640;
  private static final int SQUARE = 64;
  private static final int DOT = 18;

  private static final List<String> NAME =
      """
      ..##.........................................
      .#...........................................
      ####..###..#.##.#.##..###...####.####..#...#.
      .#...#...#.##...##...#...#.#...#.#...#.#...#.
      .#...#####.#....#....#...#.#...#.#...#.#...#.
      .#...#.....#....#....#...#.#...#.#...#.#...#.
      .#....###..#....#.....###...####.####...####.
      ...............................#.#...........
      ............................###..#...........
      """
          .lines()
          .toList();

  private TestCard() {}

  static Picture draw() {
    Picture card = new Picture(WIDTH, HEIGHT);
    for (int y = 0; y < HEIGHT; y++) {
      for (int x = 0; x < WIDTH; x++) {
        if (inName(x, y) || onFrame(x, y)) {
          card.set(x, y, 1, 1, 1, 1);
        } else {
          double light = (x / SQUARE + y / SQUARE) % 2 == 0 ? 1 : 0.8;
          double across = (double) x / WIDTH;
          double down = (double) y / HEIGHT;
          card.set(
              x,
              y,
              light * (0.9 - 0.8 * across),
              light * (0.25 + 0.4 * down),
              light * (0.1 + 0.8 * across),
              1);
        }
      }
    }
    return card;
  }

  private static boolean onFrame(int x, int y) {
    int fromEdge = Math.min(Math.min(x, WIDTH - 1 - x), Math.min(y, HEIGHT - 1 - y));
    return fromEdge / 4 == 7;
  }

  private static boolean inName(int x, int y) {
    int columns = NAME.get(0).length();
    int column = Math.floorDiv(x - (WIDTH - (columns - 1) * DOT) / 2, DOT);
    int row = Math.floorDiv(y - (HEIGHT - NAME.size() * DOT) / 2, DOT);
    return row >= 0
        && row < NAME.size()
        && column >= 0
        && column < columns
        && NAME.get(row).charAt(column) == '#';
  }
}
