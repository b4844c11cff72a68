@file:Suppress("EXTENSION_SHADOWED_BY_MEMBER")

package dev.ferrogpu.kotlin

import dev.ferrogpu.Grid
import dev.ferrogpu.Kernel
import dev.ferrogpu.array.GpuArray

// With an array on the left, Kotlin takes the Java methods as its operators.

public operator fun Number.plus(array: GpuArray): GpuArray = array.plus(this)

public operator fun Number.minus(array: GpuArray): GpuArray = array.reverseMinus(this)

public operator fun Number.times(array: GpuArray): GpuArray = array.times(this)

public operator fun Number.div(array: GpuArray): GpuArray = array.reverseDiv(this)

public operator fun Number.rem(array: GpuArray): GpuArray = array.reverseRem(this)

public infix fun Number.pow(array: GpuArray): GpuArray = array.reversePow(this)

// Kotlin's own comparisons can only give a Boolean.

public infix fun GpuArray.eq(other: GpuArray): GpuArray = equal(other)

public infix fun GpuArray.eq(other: Number): GpuArray = equal(other)

public infix fun GpuArray.ne(other: GpuArray): GpuArray = notEqual(other)

public infix fun GpuArray.ne(other: Number): GpuArray = notEqual(other)

public infix fun GpuArray.lt(other: GpuArray): GpuArray = less(other)

public infix fun GpuArray.lt(other: Number): GpuArray = less(other)

public infix fun GpuArray.le(other: GpuArray): GpuArray = lessEqual(other)

public infix fun GpuArray.le(other: Number): GpuArray = lessEqual(other)

public infix fun GpuArray.gt(other: GpuArray): GpuArray = greater(other)

public infix fun GpuArray.gt(other: Number): GpuArray = greater(other)

public infix fun GpuArray.ge(other: GpuArray): GpuArray = greaterEqual(other)

public infix fun GpuArray.ge(other: Number): GpuArray = greaterEqual(other)

// A Java method can't stand between its operands. Each of these calls the one of its own name.

public infix fun GpuArray.and(other: GpuArray): GpuArray = and(other)

public infix fun GpuArray.and(other: Number): GpuArray = and(other)

public infix fun GpuArray.or(other: GpuArray): GpuArray = or(other)

public infix fun GpuArray.or(other: Number): GpuArray = or(other)

public infix fun GpuArray.xor(other: GpuArray): GpuArray = xor(other)

public infix fun GpuArray.xor(other: Number): GpuArray = xor(other)

public infix fun GpuArray.shl(other: GpuArray): GpuArray = shl(other)

public infix fun GpuArray.shl(other: Number): GpuArray = shl(other)

public infix fun GpuArray.shr(other: GpuArray): GpuArray = shr(other)

public infix fun GpuArray.shr(other: Number): GpuArray = shr(other)

/** Launches the kernel on the default stream. */
public operator fun Kernel.invoke(grid: Grid, vararg arguments: Any): Unit =
    launch(grid, *arguments)
