package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.cuda.CudaCompiler;
import dev.ferrogpu.jupyter.NotebookRun.Cell;
import dev.ferrogpu.testkit.Oracles;
import dev.ferrogpu.testkit.Tags;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag(Tags.CHECKOUT)
class NotebookTest {
  private static List<Cell> cells;

  @BeforeAll
  @Timeout(500)
  static void runOnTheKotlinKernel(@TempDir Path home) throws IOException {
    String python = System.getenv("FERROGPU_TEST_JUPYTER_PYTHON");
    Oracles.require(python != null, "kotlin-jupyter-kernel (FERROGPU_TEST_JUPYTER_PYTHON)");
    cells = NotebookRun.run(python, home);
  }

  private static List<Cell> runs(String name) {
    return cells.stream().filter(cell -> cell.name().equals(name)).toList();
  }

  private static Cell cell(String name) {
    return runs(name).get(0);
  }

  private static Cell tutorial(String part) {
    return runs(NotebookRun.TUTORIAL).stream()
        .filter(cell -> cell.source().contains(part))
        .findFirst()
        .orElseThrow();
  }

  private static void assertHas(String text, String... parts) {
    assertTrue(
        Arrays.stream(parts).allMatch(text::contains), Arrays.toString(parts) + " in\n" + text);
  }

  @Test
  void theTutorialRunsWithoutErrors() {
    runs(NotebookRun.TUTORIAL).forEach(cell -> assertEquals("", cell.error(), cell.source()));
    assertHas(runs(NotebookRun.TUTORIAL).get(1).html(), "<table>", "opencl:", "Compute units");
    assertHas(tutorial("KERNEL void squares").text(), "squares(int n");
    assertHas(tutorial("val numbers").text(), "FloatMemory[1000] [0.0, 1.0, 4.0", "998001.0]");
    assertHas(tutorial("hasMipmaps").printed(), "has no mipmaps");
  }

  @Test
  void theTutorialOfArraysShowsWhatItSays() throws IOException {
    List<Cell> ran = runs(NotebookRun.ARRAYS);
    ran.forEach(cell -> assertEquals("", cell.error(), cell.source()));
    assertHas(ran.get(0).text(), "array([[ 0.0,  1.0,  2.0,  3.0],\n", "dtype=float32");
    assertHas(ran.get(1).text(), "[[ -9.0, -13.0],\n       [-17.0, -21.0]]");
    assertHas(ran.get(2).text(), "[[ 0.0,  0.0,  0.0,  0.0],", "[ 8.0,  9.0, -1.0, -1.0]]");
    assertHas(ran.get(3).printed(), "a row of [4] adds up to 22.0\n");
    assertHas(ran.get(3).text(), "[ -3.0,  -2.0,  -1.0,   0.0],");
    assertHas(ran.get(4).printed(), "costs 9.");
    List<Integer> pictures = new ArrayList<>();
    for (Cell cell : ran.subList(5, ran.size())) {
      pictures.add(Pictures.in(cell.html()).size());
    }
    assertEquals(List.of(1, 1, 1, 1, 2, 1), pictures);
  }

  @Test
  void updatesWriteThroughViewsAndLeaveOtherValuesToKotlin() {
    assertEquals("", cell("views").error());
    assertEquals("inner += [-1, 11, 24, 126, 14, 3] [0] 6 [[1, 2]]\n", cell("views").printed());
    assertEquals("[49, 1, 4, 6, 4, 7] -1 4", cell("views of an earlier cell").text());
  }

  @Test
  void anUpdateOfSomeIntegersRefusesFractions() {
    assertEquals(
        "[true, true, true] [2, 4, 5] [2, 3]", cell("fractions").text(), cell("fractions").error());
  }

  @Test
  void theTutorialShowsBothFilters() throws IOException {
    List<BufferedImage> filters = Pictures.in(tutorial("Filter.values").html());
    BufferedImage letter = Pictures.in(tutorial("val letter").html()).get(0);
    assertArrayEquals(Pictures.pixels(letter), Pictures.pixels(filters.get(0)));
    assertTrue(Arrays.stream(Pictures.pixels(filters.get(1))).distinct().count() > 100);
    assertEquals(1, Pictures.in(tutorial("val profiles").html()).size());
  }

  @Test
  void theTutorialShowsEachAddressMode() throws IOException {
    // Each texel is eight pixels wide. This one is the second beyond the right edge, in row 1.
    assertEquals(
        List.of("ffffffff", "ffe03030", "ffffd020", "00000000"),
        Pictures.in(tutorial("AddressMode.values").html()).stream()
            .map(picture -> "%08x".formatted(picture.getRGB(128 + 12, 64 + 12)))
            .toList());
  }

  @Test
  void whatAKernelPrintsShowsOnceInItsOwnCell() {
    assertEquals("computing 1000 squares\n", tutorial("val numbers").printed());
    assertEquals("", tutorial("val letter").printed());
    assertEquals("from Kotlin\ncomputing 7 squares\n", cell("print and fail").printed());
    assertHas(cell("print and fail").error(), "on purpose");
  }

  @Test
  void aCellOfKernelsTakesOptionsAndNamesThatKotlinReserves() {
    runs("work")
        .forEach(cell -> assertEquals("IntMemory[4] [6, 6, 6, 6]", cell.text(), cell.error()));
  }

  @Test
  void runningCellsAgainKeepsTheGpuAndLeaksNothing() {
    List<String> counts = runs("count").stream().map(Cell::text).toList();
    assertHas(counts.get(0), "true ");
    assertEquals(counts.get(0), counts.get(1));
  }

  @Test
  void whatAnAliasOrAnOlderFunctionStillUsesIsKept() {
    assertEquals("[6, 6] 42 43 7", cell("kept").text(), cell("kept").error());
  }

  @Test
  void aCompileErrorStandsBesideItsLineAsText() {
    String html = cell("mistake").html();
    assertTrue(
        html.matches("(?s).*<b>   3    out\\[0] = missing;[^\n]*\n[^\n]*undeclared[^\n]*missing.*"),
        html);
    assertFalse(html.contains("<script>"), html);
    assertHas(cell("mistake").error(), "CompileException");
  }

  @Test
  void aCudaCellOnAnotherDeviceSaysWhatToOpen() {
    assertHas(cell("cuda").error(), "Gpu.open(\"cuda\")");
  }

  @Test
  void aCudaCellBindsItsKernelsAndItsModule() {
    Oracles.require(CudaCompiler.version().isPresent(), "NVRTC");
    assertHas(cell("old kernel").text() + cell("old kernel").error(), "old(float");
    assertEquals("old LINEAR", cell("reference").text(), cell("reference").error());
  }

  @Test
  void kotlinCallsEachMethodWithIntsForSizes() {
    assertEquals("", cell("whole API").error());
    assertTrue(Integer.parseInt(cell("whole API").text()) > 200, cell("whole API").text());
  }

  @Test
  void aKotlinRecordIsAStructOfAnEarlierCell() {
    assertHas(cell("records").error() + cell("records").text(), "[Dot(x=6.0, id=7)]");
  }

  @Test
  void kotlinKnowsWhatMayBeNull() {
    assertHas(cell("nullness").error(), "ReplCompilerException", "non-null");
  }

  @Test
  void anInterruptReturnsControlWhileTheKernelRunsOn() {
    assertHas(cell("interrupted").printed() + cell("interrupted").error(), "interrupted");
    assertEquals("42", cell("afterwards").text());
  }
}
