package dev.ferrogpu.kotlin

import dev.ferrogpu.array.GpuArray

/** Sorted along an axis, in either order. */
public fun GpuArray.sort(axis: Int = -1, descending: Boolean): GpuArray =
    if (descending) sortDescending(axis) else sort(axis)

/** The indices that sort along an axis, in either order. */
public fun GpuArray.argsort(axis: Int = -1, descending: Boolean): GpuArray =
    if (descending) argsortDescending(axis) else argsort(axis)
