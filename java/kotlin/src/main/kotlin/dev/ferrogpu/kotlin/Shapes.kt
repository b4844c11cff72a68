@file:Suppress("EXTENSION_SHADOWED_BY_MEMBER")

package dev.ferrogpu.kotlin

import dev.ferrogpu.array.DType
import dev.ferrogpu.array.GpuArray
import dev.ferrogpu.array.GpuArrays
import dev.ferrogpu.array.GpuRandom
import dev.ferrogpu.array.SparseMatrix

/** The length along each axis. Unlike the array of `shape()`, the list compares and prints. */
public val GpuArray.shape: List<Long>
  get() = shape().asList()

/** The type of the elements. */
public val GpuArray.dtype: DType
  get() = dtype()

/** The number of axes. */
public val GpuArray.rank: Int
  get() = rank()

/** The number of elements. */
public val GpuArray.size: Long
  get() = size()

/** A view with the axes in reverse order. */
public val GpuArray.T: GpuArray
  get() = transpose()

/** The rows and the columns. */
public val SparseMatrix.shape: List<Long>
  get() = shape().asList()

/** The type of the entries. */
public val SparseMatrix.dtype: DType
  get() = dtype()

/** A view of what lies at each position of the first axis: the rows of a matrix. */
public fun GpuArray.asSequence(): Sequence<GpuArray> {
  require(rank > 0) { "an array with no axis has no rows" }
  return (0..<shape[0]).asSequence().map { get(it) }
}

/** A view of each position along an axis, which the views then lack. */
public fun GpuArray.unstack(axis: Int): List<GpuArray> = unstack(axis)

/** Gives the views of [asSequence] to a `for` loop. */
public operator fun GpuArray.iterator(): Iterator<GpuArray> = asSequence().iterator()

/** The elements in another shape, such as another array's. */
public fun GpuArray.reshape(shape: List<Number>): GpuArray = reshape(*shape.wholeNumbers())

/** A generator whose arrays depend only on the seed and on the order of its calls. */
public fun GpuArrays.random(seed: Long): GpuRandom = random(seed)

public fun GpuArrays.random(seed: Int): GpuRandom = random(seed)

/** Numbers from 0 up to 1, without it. */
public fun GpuRandom.uniform(dtype: DType, shape: List<Number>): GpuArray =
    uniform(dtype, *shape.wholeNumbers())

/** Numbers with a mean of 0 and a variance of 1. */
public fun GpuRandom.normal(dtype: DType, shape: List<Number>): GpuArray =
    normal(dtype, *shape.wholeNumbers())

/** Integers from [low] up to [high], without it. */
public fun GpuRandom.integers(
    dtype: DType,
    low: Number,
    high: Number,
    shape: List<Number>,
): GpuArray = integers(dtype, low, high, *shape.wholeNumbers())

/** A list of numbers, and not of Longs, lets `listOf(rows, 3)` mix Ints and Longs. */
internal fun List<Number>.wholeNumbers(): LongArray = map {
  require(it is Long || it is Int || it is Short || it is Byte) { "an integer is needed, not $it" }
  it.toLong()
}
    .toLongArray()
