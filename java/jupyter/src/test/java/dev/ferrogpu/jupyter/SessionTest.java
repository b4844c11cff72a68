package dev.ferrogpu.jupyter;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.ChildJvm;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** A session without a Kotlin kernel, so that this also runs on a GPU host that has none. */
class SessionTest {
  @GpuTest
  void cellsBindKernelsAndShowWhatTheyPrint(DeviceInfo device) {
    String out =
        ChildJvm.of(SessionTest.class)
            .env("FERROGPU_DEVICE", device.id())
            .run()
            .assertSuccess()
            .out();
    assertEquals("from Java\n", out, "only Java's own output reaches the terminal");
  }

  public static void main(String[] args) {
    try (Session session = new Session()) {
      System.out.println("from Java");
      assertEquals("val x = 1\n%%gpu", session.translate("val x = 1\n%%gpu"));

      boolean cuda = session.gpu().device().backend() == Backend.CUDA;
      String kernel = cuda ? "%%cuda -DNUMBER=7\r\n__global__" : "%%opencl -DNUMBER=7\r\n__kernel";
      String kotlin =
          session.translate(
              "\uFEFF\r\n" + kernel + " void say() { printf(\"number %d\\n\", NUMBER); }");
      Kernel say = session.program().kernel("say");
      assertTrue(kotlin.contains("val `say` = "), kotlin);
      assertEquals(cuda, kotlin.contains("val cudaModule = "), kotlin);
      assertEquals("number 7\n", cell(session, () -> say.launch(Grid.groups(1, 1))));
      assertEquals("", cell(session, () -> {}));

      String flood = cell(session, () -> say.launch(Grid.groups(80, 100)));
      assertTrue(
          flood.length() < 66_000 && flood.endsWith(" more bytes]\n"),
          flood.length() + " characters");

      session.translate("%%gpu other\nKERNEL void k() {}");
      assertEquals(
          "no variable named other holds a Gpu",
          assertThrows(IllegalArgumentException.class, session::program).getMessage());
    }
  }

  private static String cell(Session session, Runnable body) {
    ByteArrayOutputStream shown = new ByteArrayOutputStream();
    PrintStream terminal = System.out;
    System.setOut(new PrintStream(shown, true, StandardCharsets.UTF_8));
    session.beforeCell();
    body.run();
    session.afterCell(new Object(), new Object(), "");
    System.setOut(terminal);
    return shown.toString(StandardCharsets.UTF_8);
  }
}
