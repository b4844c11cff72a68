package dev.ferrogpu.kotlin

import dev.ferrogpu.array.DType
import dev.ferrogpu.array.GpuArray
import dev.ferrogpu.array.Index
import kotlin.math.abs
import kotlin.math.sign

/**
 * NumPy's square brackets. Each index is an integer, a range, an [Index], or an array or list of
 * indices or of bools. A range has both of its ends, and a negative end counts from the end of the
 * axis.
 */
public operator fun GpuArray.get(vararg indices: Any): GpuArray = get(*entries(indices))

/** Sets what [get] would give, from a number or from an array that broadcasts to that. */
public operator fun GpuArray.set(vararg indices: Any, value: Any) {
  set(entries(indices), value)
}

/** As Kotlin's own, whose `2 until 0` is `2..-1`, which as an index would run to the end. */
public infix fun Int.until(end: Int): IntRange =
    if (this >= 0 && end == 0) IntRange.EMPTY else this..<end

public infix fun Long.until(end: Long): LongRange =
    if (this >= 0 && end == 0L) LongRange.EMPTY else this..<end

public infix fun Int.until(end: Long): LongRange = toLong() until end

public infix fun Long.until(end: Int): LongRange = this until end.toLong()

private fun GpuArray.entries(indices: Array<out Any>): Array<Index> =
    Array(indices.size) {
      when (val index = indices[it]) {
        is Index -> index
        is GpuArray -> Index.of(index)
        is List<*> ->
            Index.of(if (index.isEmpty()) arrays().zeros(DType.INT64, 0) else arrays().array(index))
        is Number -> Index.at(index)
        is IntProgression -> slice(index.first.toLong(), index.last.toLong(), index.step.toLong())
        is LongProgression -> slice(index.first, index.last, index.step)
        else ->
            throw IllegalArgumentException(
                "an index is an integer, a range, an Index, a list or a GpuArray, not $index"
            )
      }
    }

private fun slice(first: Long, last: Long, step: Long): Index {
  // These are also what 0..n - 1 and n - 1 downTo 0 become when n is 0.
  require(if (step > 0) first != 0L || last != -1L else first != -1L || last != 0L) {
    val all = if (step > 0) "Index.ALL" else "Index.ALL.step(-1)"
    "the range from $first to $last may mean all elements or none; write $all, or a range with until"
  }
  // Kotlin moves the end of such a range to a whole number of steps, as if it ran through 0.
  require(abs(step) == 1L || (first < 0) == (last < 0) || (first < last) != (step > 0)) {
    "the range from $first in steps of $step counts from both ends; use Index.range and its step"
  }
  val stop = last + step.sign
  return (if ((stop < 0) == (last < 0)) Index.range(first, stop) else Index.from(first)).step(step)
}
