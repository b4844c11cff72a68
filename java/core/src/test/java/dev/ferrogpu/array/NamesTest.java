package dev.ferrogpu.array;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.testkit.Tags;
import dev.ferrogpu.testkit.TestFiles;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Keeps the table in docs/array-names.md true. */
@Tag(Tags.CHECKOUT)
class NamesTest {
  /** The functions of the Python array API standard 2024.12, but for DLPack's. */
  private static final String STANDARD =
      """
      abs acos acosh add all any arange argmax argmin argsort asarray asin asinh astype atan atan2
      atanh bitwise_and bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift
      bitwise_xor broadcast_arrays broadcast_to can_cast ceil clip concat conj copysign cos cosh
      count_nonzero cumulative_prod cumulative_sum diff divide empty empty_like equal exp
      expand_dims expm1 eye fft.fft fft.fftfreq fft.fftn fft.fftshift fft.hfft fft.ifft fft.ifftn
      fft.ifftshift fft.ihfft fft.irfft fft.irfftn fft.rfft fft.rfftfreq fft.rfftn finfo flip
      floor floor_divide full full_like greater greater_equal hypot iinfo imag isdtype isfinite
      isinf isnan less less_equal linalg.cholesky linalg.cross linalg.det linalg.diagonal
      linalg.eigh linalg.eigvalsh linalg.inv linalg.matmul linalg.matrix_norm linalg.matrix_power
      linalg.matrix_rank linalg.matrix_transpose linalg.outer linalg.pinv linalg.qr linalg.slogdet
      linalg.solve linalg.svd linalg.svdvals linalg.tensordot linalg.trace linalg.vecdot
      linalg.vector_norm linspace log log10 log1p log2 logaddexp logical_and logical_not
      logical_or logical_xor matmul matrix_transpose max maximum mean meshgrid min minimum
      moveaxis multiply negative nextafter nonzero not_equal ones ones_like permute_dims positive
      pow prod real reciprocal remainder repeat reshape result_type roll round searchsorted sign
      signbit sin sinh sort sqrt square squeeze stack std subtract sum take take_along_axis tan
      tanh tensordot tile tril triu trunc unique_all unique_counts unique_inverse unique_values
      unstack var vecdot where zeros zeros_like to_device
      """;

  /** The classes whose methods the table has, by the word that it puts before them. */
  private static final Map<String, Class<?>> OWNERS =
      Map.of(
          "x", GpuArray.class,
          "arrays", GpuArrays.class,
          "ArrayImages", ArrayImages.class,
          "DType", DType.class,
          "Formula", Formula.class,
          "GpuRandom", GpuRandom.class,
          "Index", Index.class,
          "SparseMatrix", SparseMatrix.class);

  /** The names between backticks in a column. */
  private static Set<String> column(int number) throws IOException {
    return Files.readAllLines(TestFiles.checkout().resolve("docs/array-names.md")).stream()
        .filter(line -> line.startsWith("|"))
        .flatMap(row -> Pattern.compile("`(.+?)`").matcher(row.split("\\|", -1)[number]).results())
        .map(match -> match.group(1).replace("GpuArrays.", "arrays."))
        .collect(toSet());
  }

  /** The names of the public methods, without those that any enum has. */
  private static Stream<String> methods(Class<?> type) {
    Set<String> common = Stream.of(Enum.class.getMethods()).map(Method::getName).collect(toSet());
    return Stream.of(type.getMethods()).map(Method::getName).filter(it -> !common.contains(it));
  }

  private static Set<String> ours() {
    return OWNERS.keySet().stream()
        .flatMap(owner -> methods(OWNERS.get(owner)).map(name -> owner + "." + name))
        .collect(toSet());
  }

  private static void assertAllIn(Set<String> all, Stream<String> names) {
    assertEquals(List.of(), names.filter(name -> !all.contains(name)).sorted().toList());
  }

  @Test
  void eachMethodInTheTableExists() throws IOException {
    assertAllIn(ours(), column(2).stream());
  }

  @Test
  void eachPublicMethodIsInTheTable() throws IOException {
    assertAllIn(column(2), ours().stream());
  }

  @Test
  void eachFunctionOfTheStandardHasARow() throws IOException {
    assertAllIn(column(1), Stream.of(STANDARD.strip().split("\\s+")));
  }
}
