// Runs once, when a notebook loads the jar. What it imports and declares, the cells can use.
import dev.ferrogpu.*
import dev.ferrogpu.cuda.*

val ferrogpuSession = dev.ferrogpu.jupyter.Session()

/** The default device. */
val gpu: Gpu get() = ferrogpuSession.gpu()

operator fun Kernel.invoke(grid: Grid, vararg arguments: Any) = launch(grid, *arguments)

/** Pictures side by side, each with its caption. */
fun gallery(pictures: Map<String, Raster>) = MimeTypedResult(dev.ferrogpu.jupyter.Renderer.gallery(pictures))
fun gallery(vararg pictures: Pair<String, Raster>) = gallery(mapOf(*pictures))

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
