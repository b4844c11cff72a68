package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.testkit.Tags;
import dev.ferrogpu.testkit.TestFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(Tags.CHECKOUT)
class NotebooksPageTest {
  @Test
  void eachSnippetIsACellOfATutorial() throws IOException {
    String page = Files.readString(TestFiles.checkout().resolve("docs/notebooks.md"));
    List<String> snippets =
        Pattern.compile("(?s)```\\w+\n(.*?)\n```")
            .matcher(page)
            .results()
            .map(found -> found.group(1))
            .toList();
    assertFalse(snippets.isEmpty());
    snippets.forEach(snippet -> assertTrue(NotebookRun.tutorialCells().contains(snippet), snippet));
  }
}
