package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Profile;
import dev.ferrogpu.junit.GpuTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

class ProfileOutputTest {
  private static final String NAME = "<b>\"é\\%s\n";

  @GpuTest(leakCheck = false)
  void namesStayTextInTheTimelineAndInTheTrace(Gpu gpu, @TempDir Path folder) throws IOException {
    IntMemory memory = gpu.ints(4);
    Profile profile =
        gpu.profile(() -> gpu.range(NAME, () -> IntStream.range(0, 3000).forEach(memory::fill)));
    String html = new Renderer().render(profile).get("text/html");
    assertTrue(html.contains("stream 0") && html.contains("thread 0, ranges"), html);
    assertTrue(html.contains("title=\"fill: ") && html.contains(">3000</td>"), html);
    assertTrue(html.contains(Html.escape(NAME)), html);
    assertFalse(html.contains("<b>"));

    Path file = folder.resolve("trace é.json");
    profile.writeChromeTrace(file);
    JsonObject trace = JsonParser.parseString(Files.readString(file)).getAsJsonObject();
    List<JsonObject> events =
        trace.getAsJsonArray("traceEvents").asList().stream()
            .map(JsonElement::getAsJsonObject)
            .filter(event -> event.get("ph").getAsString().equals("X"))
            .toList();
    List<Profile.Interval> timeline = profile.timeline();
    assertEquals(List.of(3001, 3001), List.of(events.size(), timeline.size()));
    for (int i = 0; i < events.size(); i++) {
      assertEquals(timeline.get(i).name(), events.get(i).get("name").getAsString());
      assertEquals(timeline.get(i).start().toNanos() / 1e3, events.get(i).get("ts").getAsDouble());
      assertEquals(timeline.get(i).time().toNanos() / 1e3, events.get(i).get("dur").getAsDouble());
    }
  }
}
