package dev.ferrogpu.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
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
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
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

  /** A string is several words, and a path is one. */
  private static Child.Result compile(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] words =
        Stream.concat(Stream.of("compile"), Stream.of(arguments))
            .flatMap(
                it ->
                    it instanceof String text
                        ? Stream.of(text.split(" ", 0))
                        : Stream.of(it.toString()))
            .toArray(String[]::new);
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
  void nvccsCommandLinesGivePtx() throws IOException {
    Files.writeString(
        file, "static_assert(N == 2, \"\");" + OLD + "int main() { sample<<<1, 1>>>(0); }");
    Path ptx = folder.resolve("old.ptx");
    String usual = "-m64 -ptx -O3 -lineinfo -DN=2 -Xcompiler -fPIC -ccbin g++ -lcublas -lm";
    Child.Result result =
        compile(usual, "-arch=sm_80 -use_fast_math -std=c++14 -odir", folder, file);
    assertTrue(result.assertSuccess().err().contains("main (line 3)"), result::toString);
    String text = Files.readString(ptx);
    assertTrue(text.contains(".target sm_80") && text.contains(".loc"), text);

    String two = "-gencode arch=compute_86,code=sm_86 -gencode=arch=compute_75,code=compute_75";
    compile("--ptx -m 64 -DN=2 -maxrregcount 32 --fmad=false", two, file, "-o", ptx)
        .assertSuccess();
    assertTrue(Files.readString(ptx).contains(".target sm_75"));

    result = compile("-ptx -DN=2 -arch sm_20", file, "-o", ptx).assertSuccess();
    assertTrue(result.err().contains("NVRTC has no sm_20"), result::toString);
    for (String wrong : List.of("-ptx -m32", "-ptx -cubin", "-ptx -shared")) {
      assertEquals(2, compile(wrong, file, "-o", ptx).exitCode(), wrong);
    }
  }

  @Test
  void theHostCompilersMacrosReachDeviceCode() throws IOException {
    Files.writeString(
        file, "#if N != 2 || !defined(M) || !__OPTIMIZE__ || !__NVCC__\n#error no\n#endif\n" + OLD);
    Path ptx = folder.resolve("old.ptx");
    compile("-ptx -O3 -Xcompiler -fPIC,-DN=2 -Xcompiler -DM", file, "-o", ptx).assertSuccess();
    assertFails("-fshort-enums changes", compile("-ptx -Xcompiler -fshort-enums", file, "-o", ptx));
  }

  @Test
  void nvccsListsAreSplitAtCommas() throws IOException {
    Path first = Files.createDirectory(folder.resolve("first"));
    Path second = Files.createDirectory(folder.resolve("second"));
    Files.writeString(first.resolve("a.h"), "#define FROM_A 1");
    Files.writeString(second.resolve("b.h"), "#define FROM_B 1");
    Files.writeString(
        file,
        """
        #if TILE != 32 || !WIDE || defined(GONE) || defined(ALSO) || BACK != 2 || !FROM_A || !FROM_B
        #error the lists were not split
        #endif
        #ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
        #error the stream has no macro
        #endif
        static_assert((PAIR) == 4 && sizeof(TEXT) == 4, "");
        """
            + OLD);
    String macros = "-DTILE=32,,WIDE -DGONE,ALSO=1,BACK -UGONE,ALSO,BACK -DBACK=2";
    String rest = "-DPAIR=3\\,4,TEXT=\"a,b\" -include a.h,b.h --default-stream per-thread -I";
    Path folders = Path.of(first + "," + second);
    compile("-ptx", macros, rest, folders, file, "-o", folder.resolve("old.ptx")).assertSuccess();
  }

  @Test
  void withoutPtxOrCubinAMacroKeepsItsCommas() throws IOException {
    Files.writeString(file, "static_assert(PAIR == 4, \"\");" + OLD);
    compile("-DPAIR=(3,4)", file).assertSuccess();
  }

  @Test
  void aCubinIsMachineCodeUnlessItHasReferences() throws IOException {
    Path cubin = folder.resolve("old.cubin");
    compile("-m64 -cubin -arch sm_80", file, "-o", cubin).assertSuccess();
    String text = Files.readString(cubin);
    assertTrue(text.contains(".texref image;") && text.endsWith("\0"), text);

    Files.writeString(file, "extern \"C\" __global__ void k(int *x) { *x = 1; } int main() {}");
    compile("-m64 -cubin -arch sm_80 -Xptxas -O2", file, "-o", cubin).assertSuccess();
    assertEquals("ELF", new String(Files.readAllBytes(cubin), 1, 3, US_ASCII));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theLauncherStandsInForNvcc() throws IOException, InterruptedException {
    Path bin = folder.resolve("it's a $folder");
    for (int time = 0; time < 2; time++) {
      assertEquals(0, Main.commandLine().execute("nvcc-launcher", bin.toString()));
    }
    String nvcc = bin.resolve("nvcc").toString();
    assertEquals(0, exitCode(new ProcessBuilder(nvcc, "-m64", "-ptx", "old.cu")));
    assertTrue(Files.readString(folder.resolve("old.ptx")).contains(".texref image;"));
    assertEquals(2, exitCode(new ProcessBuilder(nvcc, "old.cu", "-o", "program")));

    Path real = Files.writeString(folder.resolve("nvcc"), "the real one");
    assertEquals(1, Main.commandLine().execute("nvcc-launcher", folder.toString()));
    assertEquals("the real one", Files.readString(real));
  }

  private int exitCode(ProcessBuilder process) throws IOException, InterruptedException {
    return process.directory(folder.toFile()).redirectError(Redirect.DISCARD).start().waitFor();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDiskIsAFailure() throws IOException {
    assertFails("can't write /dev/full", compile(file, "-o", Path.of("/dev/full")));
    PrintWriter full = new PrintWriter("/dev/full", US_ASCII);
    assertEquals(1, Main.commandLine().setOut(full).execute("compile", file.toString()));
    full.close();
  }

  @Test
  void withoutNvrtcItSaysWhatToInstall() {
    Child.Result result =
        ChildJvm.of(Main.class).env("FERROGPU_NVRTC", folder).args("compile", file + "").run();
    assertFails("pip install nvidia-cuda-nvrtc", result);
    assertFails(folder + ": no libnvrtc", result);
  }
}
