package dev.ferrogpu.testkit.runner;

/**
 * What a worker tells the runner. Events share a pipe with the tests' own output, native output
 * included, so that each line of it can be credited to its test.
 */
record Event(Kind kind, String id, String text) {
  enum Kind {
    /** A line of output. */
    OUTPUT,
    /** A test class was found; the text holds its tags. */
    FOUND,
    STARTED,
    PASSED,
    FAILED,
    /** The text holds the reason. */
    SKIPPED,
    /** The worker awaits the next class. */
    DONE,
    /** The worker's JVM has ended. */
    EXITED
  }

  private static final String MARK = "\u0001ferrogpu";

  /** The leading line break ends any unfinished line of output. */
  String encode() {
    return "\n" + String.join("\t", MARK, kind.name(), oneLine(id), oneLine(text)) + "\n";
  }

  static Event decode(String line) {
    String[] fields = line.split("\t", 4);
    return fields.length == 4 && fields[0].equals(MARK)
        ? new Event(Kind.valueOf(fields[1]), fields[2], fields[3])
        : new Event(Kind.OUTPUT, "", line);
  }

  static String oneLine(String text) {
    return text.replaceAll("[\t\r\n]", " ");
  }
}
