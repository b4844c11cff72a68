package dev.ferrogpu.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.Source;
import dev.ferrogpu.cuda.CudaCompiler;
import dev.ferrogpu.testkit.Child;
import dev.ferrogpu.testkit.ChildJvm;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompileCommandTest {
  private static final String OLD =
      """
      texture<float, 2> image;
      extern "C" __global__ void sample(float *out) { *out = tex2D(image, 1, 1); }
      """;

  @TempDir Path folder;
  Path file;

  @BeforeEach
  void writeTheSource() throws IOException {
    assumeTrue(CudaCompiler.version().isPresent(), "NVRTC is not installed");
    file = Files.writeString(folder.resolve("old.cu"), OLD);
  }

  private static Child.Result compile(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] words = new String[arguments.length + 1];
    Arrays.setAll(words, i -> i == 0 ? "compile" : arguments[i - 1].toString());
    int code =
        Main.commandLine().setOut(new PrintWriter(out)).setErr(new PrintWriter(err)).execute(words);
    return new Child.Result(code, out.toString(), err.toString());
  }

  private static void assertFails(String part, Child.Result result) {
    assertEquals(1, result.exitCode(), result::toString);
    assertTrue(result.err().contains(part) && !result.err().contains("\tat "), result::toString);
  }

  @Test
  void oldSourceBecomesPtxWithItsIncludesAndMacros() throws IOException {
    Path headers = Files.createDirectory(folder.resolve("my headers"));
    Files.writeString(headers.resolve("check.h"), "static_assert(A == 1 && B == 2, \"\");");
    Files.writeString(file, "#include <check.h>\n" + OLD);
    Path ptx = folder.resolve("new/old.ptx");
    compile(file, "-o", ptx, "-I", headers, "-DA", "-D", "B=(1==1?2:3)", "--arch", "sm_80")
        .assertSuccess();
    String text = Files.readString(ptx);
    assertTrue(text.contains(".target sm_80") && text.contains(".global .texref image;"), text);
    assertFalse(text.contains("\0"));
  }

  @Test
  void theJavaCallGivesTheSame() {
    CudaCompiler.Ptx ptx = CudaCompiler.toPtx(Source.cuda(file), "sm_80");
    assertEquals(List.of("sample"), ptx.kernels());
    assertEquals(List.of("image"), ptx.references());
    assertEquals(ptx.text(), compile(file, "--arch", "8.0").assertSuccess().out());
  }

  @Test
  void failuresAreExplainedAndWriteNothing() throws IOException {
    Path ptx = folder.resolve("old.ptx");
    assertFails("no such file", compile(folder.resolve("absent.cu"), "-o", ptx));
    assertFails("is not an architecture", compile(file, "-o", ptx, "--arch", "fast"));
    assertFails("no architecture 99", compile(file, "-o", ptx, "--arch", "sm_99"));
    assertFails("would overwrite", compile(file, "-o", file));
    assertFails("can't write", compile(file, "-o", folder));
    Files.writeString(file, OLD + "oops;");
    assertFails("old.cu(3): error", compile(file, "-o", ptx));
    assertFalse(Files.exists(ptx));
  }

  @Test
  void withoutNvrtcItSaysWhatToInstall() {
    Child.Result result =
        ChildJvm.of(Main.class).env("FERROGPU_NVRTC", folder).args("compile", file + "").run();
    assertFails("pip install nvidia-cuda-nvrtc", result);
    assertFails(folder + ": no libnvrtc", result);
  }
}
