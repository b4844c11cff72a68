package dev.ferrogpu.kotlin

import dev.ferrogpu.array.DType
import dev.ferrogpu.array.GpuArray

/** This array on the left of `+=` and its kin: `row.inPlace -= y`, or `x.inPlace[mask] *= 2`. */
public val GpuArray.inPlace: InPlace
  get() = InPlace(this)

/**
 * Updates the elements of an array, as NumPy's `+=` and its kin do. So it refuses a result of a
 * kind that the elements can't hold, such as fractions in integers. Only `+=` on the whole array
 * reads and writes in one call; with the others, another thread's write may come in between.
 *
 * An array can't have these operators itself: with both `plus` and `plusAssign`, Kotlin would find
 * `m[0] += 1` ambiguous, and `+=` on every `var`.
 */
public class InPlace(private val array: GpuArray) {
  public operator fun plusAssign(other: GpuArray) {
    array.increaseBy(other)
  }

  public operator fun plusAssign(other: Number) {
    array.increaseBy(other)
  }

  public operator fun minusAssign(other: GpuArray): Unit = assign(array - other)

  public operator fun minusAssign(other: Number): Unit = assign(array - other)

  public operator fun timesAssign(other: GpuArray): Unit = assign(array * other)

  public operator fun timesAssign(other: Number): Unit = assign(array * other)

  public operator fun divAssign(other: GpuArray): Unit = assign(array / other)

  public operator fun divAssign(other: Number): Unit = assign(array / other)

  public operator fun remAssign(other: GpuArray): Unit = assign(array % other)

  public operator fun remAssign(other: Number): Unit = assign(array % other)

  public operator fun get(vararg indices: Any): GpuArray = array.get(*indices)

  // For `x[i] *= 2`, the notebook's compiler looks for a method that takes the 2.
  public operator fun set(vararg indices: Any, value: Any): Unit =
      array.set(*indices, value = if (value is GpuArray) fitting(value) else value)

  /** Gives the array its updated elements. */
  public fun assign(updated: GpuArray) {
    array.assign(fitting(updated))
  }

  private fun fitting(updated: GpuArray): GpuArray {
    require(updated.dtype.kind <= array.dtype.kind) {
      "the update gives ${updated.dtype}, which an array of ${array.dtype} can't hold; " +
          "use floorDiv to divide integers, or assign to convert the result"
    }
    return updated
  }

  /**
   * NumPy's rule `same_kind` lets a type become any whose kind is the same or later. Bool is -1.
   */
  private val DType.kind
    get() = listOf(isUnsignedInteger, isSignedInteger, isFloat, isComplex).indexOf(true)
}
