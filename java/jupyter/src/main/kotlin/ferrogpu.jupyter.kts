// Runs once, when a notebook loads the jar. What it imports and declares, the cells can use.
import dev.ferrogpu.*
import dev.ferrogpu.array.*
import dev.ferrogpu.cuda.*
import dev.ferrogpu.jupyter.Series
import dev.ferrogpu.jupyter.ViewUpdates
import dev.ferrogpu.kotlin.*

val ferrogpuSession = dev.ferrogpu.jupyter.Session()

/** The default device. */
val gpu: Gpu
  get() = ferrogpuSession.gpu()

/** Pictures side by side, each with its caption. */
fun gallery(pictures: Map<String, Raster>) =
    MimeTypedResult(dev.ferrogpu.jupyter.Renderer.gallery(pictures))

fun gallery(vararg pictures: Pair<String, Raster>) = gallery(mapOf(*pictures))

/** Makes arrays on the default device. */
val arrays: GpuArrays
  get() = GpuArrays.of(gpu)

/**
 * Arrays of [height, width] or [height, width, channels] as pictures side by side, each with its
 * caption.
 */
fun pictures(vararg arrays: Pair<String, GpuArray>) =
    MimeTypedResult(dev.ferrogpu.jupyter.Renderer.pictures(mapOf(*arrays)))

fun GpuArray.picture() = pictures(toString() to this)

/** A line through the points. Without x, each point's is its position. */
fun line(x: GpuArray, y: GpuArray, label: String = "") = Series(Series.Kind.LINE, x, y, label)

fun line(y: GpuArray, label: String = "") = Series.of(Series.Kind.LINE, y, label)

/** A dot for each point. */
fun scatter(x: GpuArray, y: GpuArray, label: String = "") = Series(Series.Kind.SCATTER, x, y, label)

fun scatter(y: GpuArray, label: String = "") = Series.of(Series.Kind.SCATTER, y, label)

fun bars(histogram: Histogram, label: String = "") = Series.of(histogram, label)

/** Series within one pair of axes, each drawn over those before it. */
fun plot(series: List<Series>, title: String = "", xLabel: String = "", yLabel: String = "") =
    MimeTypedResult(dev.ferrogpu.jupyter.Renderer.plot(series, title, xLabel, yLabel))

fun plot(vararg series: Series, title: String = "", xLabel: String = "", yLabel: String = "") =
    plot(series.asList(), title, xLabel, yLabel)

USE {
  val renderer = dev.ferrogpu.jupyter.Renderer()
  addRenderer(
      createRenderer({ renderer.accepts(it.value) }) { result ->
        MimeTypedResult(renderer.render(result.value!!))
      }
  )
  onLoaded {
    // Only this hears of a failed cell. To accept the error would make it a success, and "Run All"
    // go on.
    notebook.throwableRenderersProcessor.register(
        object : ThrowableRenderer {
          override fun accepts(throwable: Throwable): Boolean {
            ferrogpuSession.showPrinted()
            if (renderer.accepts(throwable)) display(render(throwable), null)
            return false
          }

          override fun render(throwable: Throwable) = MimeTypedResult(renderer.render(throwable))
        }
    )
  }
  preprocessCode { ferrogpuSession.translate(it) }
  beforeCellExecution { ferrogpuSession.beforeCell() }
  afterCellExecution { script, _ ->
    ferrogpuSession.afterCell(notebook, script, notebook.currentCell?.code ?: "")
  }
  onShutdown { ferrogpuSession.close() }
}
