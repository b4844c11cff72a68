package dev.ferrogpu.jupyter;

import dev.ferrogpu.DeviceMemory;
import dev.ferrogpu.StructMemory;
import dev.ferrogpu.TypedMemory;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/** The first and last elements of memory. Only those are downloaded. */
record MemoryPreview(String title, List<String> indices, List<String> values) {
  private static final int HEAD = 8;
  private static final int TAIL = 4;

  static MemoryPreview of(DeviceMemory memory) {
    MemoryPreview preview =
        new MemoryPreview(memory.toString(), new ArrayList<>(), new ArrayList<>());
    if (memory.length() <= HEAD + TAIL) {
      preview.add(memory, 0, memory.length());
    } else {
      preview.add(memory, 0, HEAD);
      preview.indices.add("…");
      preview.values.add("…");
      preview.add(memory, memory.length() - TAIL, TAIL);
    }
    return preview;
  }

  String text() {
    return title + " " + values;
  }

  String html() {
    return Html.element("code", title) + Html.table(List.of(indices, values));
  }

  private void add(DeviceMemory memory, long start, long count) {
    Object elements =
        memory instanceof StructMemory<?> structs
            ? structs.slice(start, count).download().toArray()
            : ((TypedMemory<?, ?>) memory).slice(start, count).download();
    for (int i = 0; i < count; i++) {
      Object element = Array.get(elements, i);
      indices.add(Long.toString(start + i));
      values.add(String.valueOf(element instanceof Character c ? (Object) (int) c : element));
    }
  }
}
