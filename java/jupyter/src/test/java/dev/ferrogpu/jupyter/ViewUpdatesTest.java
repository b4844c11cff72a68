package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.array.GpuArrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ViewUpdatesTest {
  @Test
  void onlyUpdatesOfWhatMayBeAViewChange() {
    String unchanged =
        """
        val v = x[0]; var n = 0; var interval = 1
        n += 1; model.v += 1; model?.v += 1; vv += 1; interval += x[0]
        println("v += \\"1"); /* v += 1 */ // v += 1
        run { var v = 2; v += '}'.code; v += 1 }
        var best = scores["a"]; if (best != null) best += 1
        var sum: Double? = xs[0]; sum = 1.0; sum += 2
        """;
    assertEquals(
        unchanged + "if (n > 0) ViewUpdates.target(v) *= 2",
        ViewUpdates.rewrite(unchanged + "if (n > 0) v *= 2", Map.of(), name -> false));
  }

  @Test
  void commentsChangeNothingAndAParameterHidesAnEarlierArray() {
    String view = "var v = m[0] // v is a view\nprintln(\"v as text\"); if (cfg.v != null) ";
    assertEquals(
        view + "ViewUpdates.variable({ v }) { v = it }.value += 1",
        ViewUpdates.rewrite(view + "v += 1", Map.of(), name -> false));
    try (Gpu gpu = Gpu.open()) {
      Map<String, Object> earlier = Map.of("x", GpuArrays.of(gpu).array(new int[1]));
      for (String cell :
          List.of(
              "fun add(x: MutableList<Int>) { x += 1 }",
              "lists.forEachIndexed { x, _ -> x += 1 }",
              "for (x in lists) x += 1")) {
        assertEquals(cell, ViewUpdates.rewrite(cell, earlier, name -> true));
      }
    }
  }

  @Test
  void aParameterHidesAVariableOnlyInItsOwnBody() {
    String update = "ViewUpdates.variable({ v }) { v = it }.value += 1";
    try (Gpu gpu = Gpu.open()) {
      Map<String, Object> earlier = Map.of("v", GpuArrays.of(gpu).array(new int[1]).get(0));
      for (String before :
          List.of(
              "fun norm(v: GpuArray) = v.sum()\n",
              "fun add(\n  n: Int,\n  v: MutableList<Int>\n) { v += n }\n",
              "lists.forEach { v -> v += 1 }\n",
              "for ((i, v) in lists.withIndex()) v += i\n",
              "for (v in lists.filter { it.size > 0 }) { v += 1 }\n",
              "for (v in lists)\n  v += 1\n",
              "for (v in lists) print(0); ",
              "fun add(v: MutableList<Int>, done: () -> Unit = {}) { v += 1 }\n",
              "fun add(v: MutableList<Int>) =\n  xs.map { it }\n  .forEach { v += it }\n",
              "fun add(v: MutableList<Int>,\n  vararg xs: Int) { v += 1 }\n",
              "maps.forEach { v: MutableMap<String, Int> -> v += pair }\n",
              "class Point(var v: Int) { fun step() { v += 1 } }\n",
              "xs.map(v::plus).forEach { ",
              "for (v in lists)\n  if (c)\n    v += 1\n  else v += 2\n",
              "for (v in lists)\n  if (c)\n    v += 1\n  else\n    v += 2\n",
              "fun label(v: Int, s: String?) = s ?: \"none\"\n",
              "fun name(v: Int) = 'x'\n",
              "class P(val v: MutableList<Int>) :\n  Base() { init { v += 1 } }\n",
              "fun add(v: MutableList<Int>) = xs\n  ?.forEach { v += it }\n",
              "run { val (a, v) = pair; v += a }\n",
              "for (v in xs) { println(\"${v.joinToString(\"(\")}\") }\n",
              "if (v in views) ",
              "when { isSmall(v) -> ")) {
        assertEquals(before + update, ViewUpdates.rewrite(before + "v += 1", earlier, it -> true));
        String declared = "var v = m[0]\n" + before;
        assertEquals(
            declared + update, ViewUpdates.rewrite(declared + "v += 1", Map.of(), it -> false));
      }
      String rebound = "if (v != null) v = weights\nv += 1";
      assertEquals(rebound, ViewUpdates.rewrite(rebound, earlier, it -> true));
    }
  }

  @Test
  void whatAnUpdateIndexesIsItsTarget() {
    Map.of(
            "x[i] /= 2", "ViewUpdates.target(x)[i] /= 2",
            "if (c) model.rows[\"a]\"][k[0], 1..2]*=0.5",
                "if (c) ViewUpdates.target(model.rows[\"a]\"])[k[0], 1..2]*=0.5")
        .forEach(
            (cell, text) -> assertEquals(text, ViewUpdates.rewrite(cell, Map.of(), it -> false)));
    String others =
        "x[0] = 1; x[0] == y; model?.x[0] += 1; super[0] += 1; this@Outer[0] += 1; f().x[0] += 1";
    assertEquals(others, ViewUpdates.rewrite(others, Map.of(), name -> false));
  }
}
