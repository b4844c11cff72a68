package dev.ferrogpu.jupyter;

import static java.util.stream.Collectors.joining;

import dev.ferrogpu.CompileException;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Profile;
import dev.ferrogpu.Program;
import dev.ferrogpu.Raster;
import dev.ferrogpu.Resource;
import dev.ferrogpu.array.GpuArray;
import dev.ferrogpu.array.Histogram;
import java.lang.reflect.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Shows ferrogpu's objects in a cell's output. Each result maps MIME types to content. */
public final class Renderer {
  /** A renderer, which has no state. */
  public Renderer() {}

  /** Whether {@link #render} takes {@code value}. */
  public boolean accepts(@Nullable Object value) {
    return value instanceof Gpu
        || value instanceof DeviceInfo
        || value instanceof DeviceMemory
        || value instanceof GpuArray
        || value instanceof Histogram
        || value instanceof Series
        || !partsOf(value).isEmpty()
        || value instanceof Raster
        || value instanceof Program
        || value instanceof Profile
        || value instanceof CompileException
        || (value instanceof List<?> list
            && !list.isEmpty()
            && list.stream().allMatch(DeviceInfo.class::isInstance));
  }

  /** Shows a value that this {@linkplain #accepts accepts}. Waits for the work that writes it. */
  public Map<String, String> render(Object value) {
    if (value instanceof Resource resource && !resource.isOpen()) {
      return Map.of("text/plain", "a closed " + value.getClass().getSimpleName());
    } else if (value instanceof Gpu gpu) {
      return render(gpu.device());
    } else if (value instanceof DeviceInfo device) {
      return both(device.toString(), DeviceTables.of(device));
    } else if (value instanceof List<?> devices) {
      return both(
          devices.toString(),
          DeviceTables.of(devices.stream().map(DeviceInfo.class::cast).toList()));
    } else if (value instanceof DeviceMemory memory) {
      MemoryPreview preview = MemoryPreview.of(memory);
      return both(preview.text(), preview.html());
    } else if (value instanceof GpuArray array) {
      return Map.of("text/plain", array.preview());
    } else if (value instanceof Histogram histogram) {
      return both(
          histogram.counts().preview(), Plots.of(List.of(Series.of(histogram, "")), "", "", ""));
    } else if (value instanceof Series series) {
      return plot(List.of(series), "", "", "");
    } else if (value instanceof Raster raster) {
      return both(raster.toString(), Figures.of(raster, raster.toString()));
    } else if (value instanceof Profile profile) {
      return both(profile.toString(), Timeline.of(profile));
    } else if (value instanceof Program program) {
      String kernels =
          program.kernelNames().stream()
              .map(name -> program.kernel(name).toString())
              .collect(joining("\n"));
      String text = ((kernels.isEmpty() ? "no kernels" : kernels) + "\n" + program.log()).strip();
      return Map.of("text/plain", text);
    } else if (value instanceof Record) {
      String parts =
          partsOf(value).entrySet().stream()
              .map(part -> part.getKey() + ":\n" + part.getValue().preview())
              .collect(joining("\n"));
      return Map.of("text/plain", parts);
    }
    CompileException failure = (CompileException) value;
    return both(String.valueOf(failure.getMessage()), CompileReport.of(failure));
  }

  /** Shows pictures side by side, each with its caption. */
  public static Map<String, String> gallery(Map<String, ? extends Raster> pictures) {
    String figures =
        pictures.entrySet().stream()
            .map(entry -> Figures.of(entry.getValue(), entry.getKey()))
            .collect(joining());
    return both(pictures.toString(), figures);
  }

  /** Shows arrays as pictures side by side, each with its caption. */
  public static Map<String, String> pictures(Map<String, GpuArray> arrays) {
    String figures =
        arrays.entrySet().stream()
            .map(entry -> ArrayFigures.picture(entry.getValue(), entry.getKey()))
            .collect(joining());
    return both(arrays.toString(), figures);
  }

  /** Shows series within one pair of axes. An empty title or label is left out. */
  public static Map<String, String> plot(
      List<Series> series, String title, String xLabel, String yLabel) {
    return both(series.toString(), Plots.of(series, title, xLabel, yLabel));
  }

  /** The arrays of a result such as {@code Svd}, by their names. Any other value has none. */
  private static Map<String, GpuArray> partsOf(@Nullable Object value) {
    Map<String, GpuArray> parts = new LinkedHashMap<>();
    if (value instanceof Record
        && value.getClass().getPackageName().equals(GpuArray.class.getPackageName())) {
      for (Field field : value.getClass().getDeclaredFields()) {
        if (Contents.read(field, value) instanceof GpuArray array) {
          parts.put(field.getName(), array);
        }
      }
    }
    return parts;
  }

  private static Map<String, String> both(String text, String html) {
    return Map.of("text/plain", text, "text/html", Html.output(html));
  }
}
