// Runs once, when a notebook loads the jar. What it imports and declares, the cells can use.
import dev.ferrogpu.*
import dev.ferrogpu.array.*
import dev.ferrogpu.cuda.*

val ferrogpuSession = dev.ferrogpu.jupyter.Session()

/** The default device. */
val gpu: Gpu get() = ferrogpuSession.gpu()

operator fun Kernel.invoke(grid: Grid, vararg arguments: Any) = launch(grid, *arguments)

/** Pictures side by side, each with its caption. */
fun gallery(pictures: Map<String, Raster>) = MimeTypedResult(dev.ferrogpu.jupyter.Renderer.gallery(pictures))
fun gallery(vararg pictures: Pair<String, Raster>) = gallery(mapOf(*pictures))

/** Makes arrays on the default device. */
val arrays: GpuArrays get() = GpuArrays.of(gpu)

operator fun Number.plus(array: GpuArray) = array.plus(this)
operator fun Number.minus(array: GpuArray) = array.reverseMinus(this)
operator fun Number.times(array: GpuArray) = array.times(this)
operator fun Number.div(array: GpuArray) = array.reverseDiv(this)
operator fun Number.rem(array: GpuArray) = array.reverseRem(this)

// Kotlin's own comparisons can only give a Boolean.
infix fun GpuArray.eq(other: Any) = if (other is Number) equal(other) else equal(other as GpuArray)
infix fun GpuArray.ne(other: Any) = if (other is Number) notEqual(other) else notEqual(other as GpuArray)
infix fun GpuArray.lt(other: Any) = if (other is Number) less(other) else less(other as GpuArray)
infix fun GpuArray.le(other: Any) = if (other is Number) lessEqual(other) else lessEqual(other as GpuArray)
infix fun GpuArray.gt(other: Any) = if (other is Number) greater(other) else greater(other as GpuArray)
infix fun GpuArray.ge(other: Any) = if (other is Number) greaterEqual(other) else greaterEqual(other as GpuArray)

/** Each index is an integer, a range, or an Index. */
operator fun GpuArray.get(vararg indices: Any): GpuArray = get(*Array(indices.size) {
    when (val index = indices[it]) {
        is Index -> index
        is Number -> Index.at(index)
        is IntProgression -> dev.ferrogpu.jupyter.Subscripts.slice(index.first.toLong(), index.last.toLong(), index.step.toLong())
        is LongProgression -> dev.ferrogpu.jupyter.Subscripts.slice(index.first, index.last, index.step)
        else -> throw IllegalArgumentException("an index is an integer, a range or an Index, not $index")
    }
})
operator fun GpuArray.set(vararg indices: Any, value: Any) {
    val selector = indices.singleOrNull()
    when {
        selector is GpuArray -> set(selector, value)
        value is Number -> get(*indices).assign(value)
        else -> get(*indices).assign(value as GpuArray)
    }
}

// Kotlin's own `2 until 0` is `2..-1`, which as an index would run to the end. These ranges are as empty, and say so.
infix fun Int.until(end: Int): IntRange = if (this >= 0 && end == 0) IntRange.EMPTY else this..<end
infix fun Long.until(end: Long): LongRange = if (this >= 0 && end == 0L) LongRange.EMPTY else this..<end
infix fun Int.until(end: Long): LongRange = toLong() until end
infix fun Long.until(end: Int): LongRange = this until end.toLong()

// ViewUpdates puts these on the left of `+=` and its kin.
class FerrogpuTarget(private val array: GpuArray) {
    private fun update(operand: Any, byNumber: (GpuArray, Number) -> GpuArray, byArray: (GpuArray, GpuArray) -> GpuArray) =
        dev.ferrogpu.jupyter.ViewUpdates.write(array, if (operand is Number) byNumber(array, operand) else byArray(array, operand as GpuArray))
    operator fun plusAssign(operand: Any) = update(operand, GpuArray::plus, GpuArray::plus)
    operator fun minusAssign(operand: Any) = update(operand, GpuArray::minus, GpuArray::minus)
    operator fun timesAssign(operand: Any) = update(operand, GpuArray::times, GpuArray::times)
    operator fun divAssign(operand: Any) = update(operand, GpuArray::div, GpuArray::div)
    operator fun remAssign(operand: Any) = update(operand, GpuArray::rem, GpuArray::rem)
}
fun ferrogpuTarget(array: GpuArray) = FerrogpuTarget(array)
fun <T> ferrogpuTarget(other: T) = other

class FerrogpuVariable<T>(private val read: () -> T, private val rebind: (T) -> Unit) {
    var value: T
        get() = read()
        set(updated) = read().let {
            if (dev.ferrogpu.jupyter.ViewUpdates.isView(it)) dev.ferrogpu.jupyter.ViewUpdates.write(it as GpuArray, updated as GpuArray)
            else rebind(updated)
        }
}
fun <T> ferrogpuVariable(read: () -> T, rebind: (T) -> Unit) = FerrogpuVariable(read, rebind)

/** Arrays of [height, width] or [height, width, channels] as pictures side by side, each with its caption. */
fun pictures(vararg arrays: Pair<String, GpuArray>) = MimeTypedResult(dev.ferrogpu.jupyter.Renderer.pictures(mapOf(*arrays)))
fun GpuArray.picture() = pictures(toString() to this)

USE {
    val renderer = dev.ferrogpu.jupyter.Renderer()
    addRenderer(createRenderer({ renderer.accepts(it.value) }) { result ->
        MimeTypedResult(renderer.render(result.value!!))
    })
    onLoaded {
        // Only this hears of a failed cell. To accept the error would make it a success, and "Run All" go on.
        notebook.throwableRenderersProcessor.register(object : ThrowableRenderer {
            override fun accepts(throwable: Throwable): Boolean {
                ferrogpuSession.showPrinted()
                if (renderer.accepts(throwable)) display(render(throwable), null)
                return false
            }

            override fun render(throwable: Throwable) = MimeTypedResult(renderer.render(throwable))
        })
    }
    preprocessCode { ferrogpuSession.translate(it) }
    beforeCellExecution { ferrogpuSession.beforeCell() }
    afterCellExecution { script, _ -> ferrogpuSession.afterCell(notebook, script, notebook.currentCell?.code ?: "") }
    onShutdown { ferrogpuSession.close() }
}
