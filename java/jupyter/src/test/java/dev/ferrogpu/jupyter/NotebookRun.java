package dev.ferrogpu.jupyter;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.ferrogpu.internal.Bindings;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.Oracles;
import dev.ferrogpu.testkit.TestFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The tutorials followed by {@link KotlinCalls} and {@code cells.txt}, as the real Kotlin kernel
 * ran them.
 */
final class NotebookRun {
  /** A cell's text, and all of its outputs of each kind. */
  record Cell(String name, String source, String printed, String text, String html, String error) {}

  static final String TUTORIAL = "tutorial";
  static final String ARRAYS = "tutorial of arrays";

  private NotebookRun() {}

  static List<String> tutorialCells() {
    return Stream.of(tutorial(), notebook("/arrays.ipynb"))
        .flatMap(notebook -> notebook.getAsJsonArray("cells").asList().stream())
        .map(cell -> joined(cell.getAsJsonObject(), "source"))
        .toList();
  }

  private static JsonObject tutorial() {
    return notebook("/tutorial.ipynb");
  }

  private static JsonObject notebook(String resource) {
    return JsonParser.parseString(Oracles.resource(NotebookRun.class, resource)).getAsJsonObject();
  }

  /** Leaves the notebook, with its outputs, in {@code build/tutorial.ipynb}. */
  static List<Cell> run(String python, Path home) throws IOException {
    JsonObject notebook = tutorial();
    JsonArray cells = notebook.getAsJsonArray("cells");
    for (JsonElement cell : notebook("/arrays.ipynb").getAsJsonArray("cells")) {
      // The jar has been loaded by now.
      if (!joined(cell.getAsJsonObject(), "source").startsWith("@file")) {
        cell.getAsJsonObject().getAsJsonObject("metadata").addProperty("title", ARRAYS);
        cells.add(cell);
      }
    }
    Map<String, String> sources = new HashMap<>();
    Path root = TestFiles.checkout();
    Path jar =
        root.resolve(
            "java/core/build/libs/ferrogpu-" + Bindings.VERSION.split("[+]", -1)[0] + ".jar");
    String checks =
        "whole API\n"
            + KotlinCalls.ofTheWholeApi(jar)
            + "\n"
            + Oracles.resource(NotebookRun.class, "cells.txt");
    for (String part : checks.split("(?m)^#### ", -1)) {
      // A name alone runs that cell again.
      String[] nameAndSource = part.split("\n", 2);
      JsonObject cell =
          JsonParser.parseString(
                  "{cell_type: code, execution_count: null, metadata: {}, outputs: []}")
              .getAsJsonObject();
      cell.addProperty("id", "check-" + cells.size());
      cell.addProperty(
          "source", sources.computeIfAbsent(nameAndSource[0], name -> nameAndSource[1]));
      cell.getAsJsonObject("metadata").addProperty("title", nameAndSource[0]);
      cells.add(cell);
    }

    Path file = Files.writeString(root.resolve("build/tutorial.ipynb"), notebook.toString());
    Files.createSymbolicLink(
        Files.createDirectory(home.resolve(".m2")).resolve("repository"),
        root.resolve("java/jupyter/build/repository"));
    ProcessBuilder runner =
        new ProcessBuilder(
            python,
            root.resolve("tests/notebooks/run.py").toString(),
            file.toString(),
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Duser.home=" + home,
            "-Xmx1g",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC");
    runner.environment().put("FERROGPU_DEVICE", "opencl:cpu");
    runner.environment().put("FERROGPU_CUDA_DRIVER", TestFiles.driverDouble("cuda").toString());
    Child.run(runner, Duration.ofMinutes(8)).assertSuccess();

    List<Cell> ran = new ArrayList<>();
    for (JsonElement cell :
        JsonParser.parseString(Files.readString(file)).getAsJsonObject().getAsJsonArray("cells")) {
      if (cell.getAsJsonObject().has("outputs")) {
        ran.add(read(cell.getAsJsonObject()));
      }
    }
    return ran;
  }

  private static Cell read(JsonObject cell) {
    StringBuilder printed = new StringBuilder();
    StringBuilder text = new StringBuilder();
    StringBuilder html = new StringBuilder();
    StringBuilder error = new StringBuilder();
    for (JsonElement element : cell.getAsJsonArray("outputs")) {
      JsonObject output = element.getAsJsonObject();
      JsonObject data = output.has("data") ? output.getAsJsonObject("data") : new JsonObject();
      printed.append(joined(output, "text"));
      text.append(joined(data, "text/plain"));
      html.append(joined(data, "text/html"));
      error.append(joined(output, "ename")).append(joined(output, "evalue"));
    }
    String name = joined(cell.getAsJsonObject("metadata"), "title");
    return new Cell(
        name.isEmpty() ? TUTORIAL : name,
        joined(cell, "source"),
        printed.toString(),
        text.toString(),
        html.toString(),
        error.toString());
  }

  /** A notebook holds text either whole or as a list of lines. */
  private static String joined(JsonObject object, String key) {
    JsonElement value = object.get(key);
    if (value instanceof JsonArray lines) {
      return lines.asList().stream().map(JsonElement::getAsString).collect(Collectors.joining());
    }
    return value == null ? "" : value.getAsString();
  }
}
