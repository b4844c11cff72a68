package dev.ferrogpu.testkit;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Keeps the README and the pages under docs/ true to the code. */
@Tag(Tags.CHECKOUT)
class DocsTest {
  private static final Path ROOT = TestFiles.checkout();

  private static List<Path> files(String folder, String glob) throws IOException {
    try (Stream<Path> files = Files.walk(ROOT.resolve(folder))) {
      return files.filter(ROOT.getFileSystem().getPathMatcher("glob:" + glob)::matches).toList();
    }
  }

  private static List<Path> pages() throws IOException {
    return Stream.concat(Stream.of(ROOT.resolve("README.md")), files("docs", "**.md").stream())
        .toList();
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<String> find(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  /** Leaves out what the formatter may change, and what a snippet needn't share with its test. */
  private static String essence(String java) {
    return java.replaceAll("(?m)^import .*;|//.*|\\\\$|\\s", "");
  }

  @Test
  void everySnippetStandsInATestOrAnExample() throws IOException {
    String code =
        Stream.concat(
                files("java", "**/{src/test,examples/src}/**.{java,kt}").stream(),
                files("tests", "**.java").stream())
            .map(file -> essence(read(file)))
            .collect(joining());
    List<String> untested = new ArrayList<>();
    for (Path page : pages()) {
      // NotebooksPageTest has the snippets that are a notebook's cells.
      String languages = page.endsWith("notebooks.md") ? "java" : "java|kotlin";
      for (String snippet : find("(?s)```(?:" + languages + ")\\R(.*?)```", read(page))) {
        if (!code.contains(essence(snippet))) {
          untested.add(ROOT.relativize(page) + ": " + snippet.lines().findFirst().orElse(""));
        }
      }
    }
    assertEquals("", String.join("\n", untested));
  }

  @Test
  void everyLinkLeadsToAFile() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : pages()) {
      String prose = read(page).replaceAll("(?s)```.*?```|`[^`]*`", "");
      for (String target : find("]\\(([^):#]+)[)#]", prose)) {
        if (!Files.exists(page.resolveSibling(target))) {
          broken.add(ROOT.relativize(page) + ": " + target);
        }
      }
    }
    assertEquals(List.of(), broken);
  }

  @Test
  void theReadmeListsEveryPage() throws IOException {
    String readme = read(ROOT.resolve("README.md"));
    assertEquals(
        List.of(),
        files("docs", "**.md").stream()
            .filter(page -> !readme.contains("(" + ROOT.relativize(page) + ")"))
            .toList());
  }

  @Test
  void everySettingIsOnTheSettingsPage() throws IOException {
    String page = read(ROOT.resolve("docs/settings.md"));
    assertEquals(
        List.of(),
        Stream.concat(
                files("java", "**/{core,jcuda,junit,jupyter,spark}/src/main/**.java").stream(),
                files("rust", "**/src/**.rs").stream())
            .flatMap(
                file ->
                    find("[( ]\"(FERROGPU_[A-Z_]+|ferrogpu\\.[a-zA-Z.]+)\"[;),]", read(file))
                        .stream())
            .distinct()
            .filter(setting -> !page.contains("`" + setting + "`"))
            .toList());
  }
}
