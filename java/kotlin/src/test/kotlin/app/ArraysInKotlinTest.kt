package app

import dev.ferrogpu.Gpu
import dev.ferrogpu.Grid
import dev.ferrogpu.Source
import dev.ferrogpu.array.DType
import dev.ferrogpu.array.GpuArray
import dev.ferrogpu.array.GpuArrays
import dev.ferrogpu.array.Index
import dev.ferrogpu.array.SparseMatrix
import dev.ferrogpu.junit.GpuTest
import dev.ferrogpu.kotlin.*
import kotlin.math.exp
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.assertThrows

/** Uses the arrays as an application does, from a package of its own. */
class ArraysInKotlinTest {
  private fun ramp(gpu: Gpu, count: Int) = GpuArrays.of(gpu).arange(DType.INT32, count)

  private fun assertElements(array: GpuArray, vararg expected: Int) =
      assertEquals(expected.asList(), array.toInts().asList())

  private fun assertRefused(part: String, call: () -> Unit) {
    val message = assertThrows<IllegalArgumentException>(call).message.orEmpty()
    assertTrue(part in message, message)
  }

  @GpuTest
  fun operatorsTakeANumberOnEitherSide(gpu: Gpu) {
    val x = ramp(gpu, 3) + 1
    assertElements(1 - 2 * x + 6 / x + 7 % x + (2 pow x) + (1 + -x), 7, 4, 4)
    assertElements((x shl 2 or 1) xor (x shr 1 and 1), 5, 8, 12)
  }

  @GpuTest
  fun comparisonsGiveMasks(gpu: Gpu) {
    val arrays = GpuArrays.of(gpu)
    val x = ramp(gpu, 3)
    val one = x[1]
    val expected = intArrayOf(0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 1)
    assertElements(arrays.concat(0, x eq 1, x ne 1, x lt 1, x le 1, x gt 1, x ge 1), *expected)
    assertElements(
        arrays.concat(0, listOf(x eq one, x ne one, x lt one, x le one, x gt one, x ge one)),
        *expected,
    )
    assertElements((x gt 0) and !(x gt 1), 0, 1, 0)
  }

  @GpuTest
  fun aRangeHasBothEndsAndEachMayCountFromTheBack(gpu: Gpu) {
    val x = ramp(gpu, 5)
    assertElements(x[1..2], 1, 2)
    assertElements(x[-2..-1], 3, 4)
    assertElements(x[4 downTo 0 step 2], 4, 2, 0)
    assertElements(x[1..-2], 1, 2, 3)
    assertElements(x[1..-1 step 2], 1, 3)
    assertElements(x[-3..3], 2, 3)
    assertElements(x[-2 downTo 0], 3, 2, 1, 0)
    assertElements(x[1 until x.size], 1, 2, 3, 4)
    for (empty in listOf(1..0, 0 downTo 3, 2 until 0, 0L until 0)) {
      assertElements(x[empty])
    }
    assertRefused("all elements or none") { x[0..-1] }
    assertRefused("Index.ALL.step(-1)") { x[-1 downTo 0] }
    assertRefused("counts from both ends") { x[-3..3 step 2] }
    assertRefused("an index is") { x["1"] }
  }

  @GpuTest
  fun squareBracketsWrite(gpu: Gpu) {
    val m = ramp(gpu, 6).reshape(2, 3)
    m[0, 1..2] = m[1, 0..1]
    m[Index.ALL, 0] = 7
    m[m eq 4] = -1
    m[1] += 1
    m[m lt 1] *= 2
    assertElements(m, 7, 3, -2, 8, 0, 6)
  }

  @GpuTest
  fun arraysOfIndicesAndMasksMixWithRanges(gpu: Gpu) {
    val m = ramp(gpu, 9).reshape(3, 3)
    val rows = m.arrays().array(intArrayOf(2, 0))
    assertElements(m[rows, 1..2], 7, 8, 1, 2)
    assertElements(m[listOf(2, 0), 1..2], 7, 8, 1, 2)
    m[m[Index.ALL, 1] gt 1, 0] = rows
    assertElements(m.T[0], 0, 2, 0)
  }

  @GpuTest
  fun theSnippetsOfThePageDoWhatTheySay(gpu: Gpu) {
    val arrays = GpuArrays.of(gpu)
    val x = arrays.random(42).normal(DType.FLOAT32, 100, 10)
    val raised = exp(x - x.max(axis = 1, keepDims = true))
    val softmax = raised / raised.sum(axis = 1, keepDims = true)
    val (best, places) = softmax.topK(k = 3)
    softmax[softmax lt 0.01] = 0
    assertEquals(100.0, softmax.sum().toDouble(), 1.0)
    assertEquals(best[0, 0].toDouble(), softmax[0, places[0, 0].toLong()].toDouble())

    val m = ramp(gpu, 6).reshape(2, 3)
    for (row in m) row.inPlace -= row.min()
    m.inPlace[m gt 1] *= 2
    assertElements(m, 0, 1, 4, 0, 1, 4)
  }

  @GpuTest
  fun aProfileNamesTheApplicationsLine(gpu: Gpu) {
    val x = ramp(gpu, 4).eval()
    val profile = gpu.profile { (1 + x).eval() }.toString()
    assertTrue("ArraysInKotlinTest.kt:" in profile && "Operators.kt" !in profile, profile)
  }

  @GpuTest
  fun anUpdateInPlaceWritesThroughAndKeepsIntegersWhole(gpu: Gpu) {
    val m = ramp(gpu, 4).reshape(2, 2)
    val row = m[1]
    row.inPlace *= 3
    row.inPlace -= m[0]
    m.inPlace[m gt 6] += 1
    m.inPlace[0, 1..1] %= 1
    assertRefused("floorDiv") { row.inPlace /= 2 }
    assertRefused("int32 can't hold") { m.inPlace[0] /= 2 }
    assertRefused("int32 can't hold") { m.inPlace[m gt 0] *= 0.5 }
    assertRefused("bool can't hold") { (m gt 0).inPlace *= 2 }
    assertRefused("uint8 can't hold") { m.astype(DType.UINT8).inPlace -= m }
    row.inPlace += 1
    assertElements(m, 0, 0, 7, 10)
  }

  @GpuTest
  fun aShapeComparesAndMakesOtherArrays(gpu: Gpu) {
    val arrays = GpuArrays.of(gpu)
    val m = ramp(gpu, 6).reshape(2, 3)
    val (rows, columns) = m.shape
    assertEquals("[3, 2] int32 2 6", "${m.T.shape} ${m.dtype} ${m.rank} ${m.size}")
    assertEquals(m.shape, arrays.zeros(m.dtype, m.shape).shape)
    assertEquals(m.shape, arrays.random(seed = 1).normal(DType.FLOAT32, shape = m.shape).shape)
    assertEquals(listOf(columns, 1, rows), m.reshape(listOf<Number>(columns, 1, rows)).shape)
    assertRefused("not 2.5") { arrays.zeros(dtype = m.dtype, shape = listOf(2.5)) }
  }

  @GpuTest
  fun aSparseMatrixHasPropertiesToo(gpu: Gpu) {
    val matrix = SparseMatrix.fromDense(GpuArrays.of(gpu).zeros(DType.FLOAT32, 0, 3))
    assertEquals("[0, 3] float32", "${matrix.shape} ${matrix.dtype}")
  }

  @GpuTest
  fun aSequenceHasTheRows(gpu: Gpu) {
    val m = ramp(gpu, 4).reshape(2, 2)
    assertEquals(listOf(1L, 3L), m.asSequence().map { it[1].toLong() }.toList())
    assertEquals(0, m[0 until 0].asSequence().count())
    assertRefused("no axis") { m[0, 0].iterator() }
  }

  @GpuTest
  fun argumentsHaveNames(gpu: Gpu) {
    val m = ramp(gpu, 6).reshape(2, 3)
    val count = 3
    assertElements(m.sum(axis = 1), 3, 12)
    assertElements(m.sum(axes = listOf(0, 1)), 15)
    assertEquals(listOf(1L, 1L), m.sum(keepDims = true).shape)
    assertElements(m.sort(axis = 0, descending = true), 3, 4, 5, 0, 1, 2)
    assertElements(m.diff(axis = 0), 3, 3, 3)
    assertElements(m.clip(greatest = 4, least = 2), 2, 2, 2, 3, 4, 4)
    assertElements(m.arrays().linspace(DType.FLOAT32, start = 0, stop = 4, count = count), 0, 2, 4)
    val (counts, edges) = m.histogram(bins = 2, low = 0, high = 8)
    assertElements(counts, 4, 2)
    assertElements(edges, 0, 4, 8)
  }

  @GpuTest
  fun functionsOfArraysStandBesideThoseOfNumbers(gpu: Gpu) {
    val x = ramp(gpu, 3).astype(DType.FLOAT32)
    assertEquals(exp(2.0), exp(x)[2].toDouble(), 1e-5)
    assertElements(where(x gt 1, maximum(x, 5), -x), 0, -1, 5)
  }

  @GpuTest
  fun lambdasServeComputeAndRepeat(gpu: Gpu) {
    val arrays = GpuArrays.of(gpu)
    val x = ramp(gpu, 2)
    val (_, last) = arrays.compute { x to arrays.repeat(10, x) { state -> state * 2 } }
    assertElements(last, 0, 1024)
  }

  @GpuTest
  fun aKernelIsCalledLikeAFunction(gpu: Gpu) {
    val source = Source.portable("KERNEL void first(GLOBAL int *x) { x[0] = 7; }")
    gpu.compile(source).use { program ->
      val first = program.kernel("first")
      val x = ramp(gpu, 2)
      first(Grid.groups(1, 1), x)
      assertElements(x, 7, 1)
    }
  }
}
