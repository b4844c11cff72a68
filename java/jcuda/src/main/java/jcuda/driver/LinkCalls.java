package jcuda.driver;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.HostPointers;
import jcuda.Pointer;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/** The driver's linker. */
final class LinkCalls {
  private LinkCalls() {}

  static int cuLinkCreate(@Nullable JITOptions jitOptions, CUlinkState stateOut) {
    return JitScopes.open(
        stateOut,
        "stateOut",
        jitOptions,
        (frame, jit, slot) ->
            DriverNatives.cuLinkCreate(jit.count(), jit.keys(), jit.values(), slot));
  }

  static int cuLinkAddData(
      CUlinkState state,
      int type,
      Pointer data,
      long size,
      @Nullable String name,
      @Nullable JITOptions jitOptions) {
    long link = Handles.of(state, "state");
    HostPointers.checkRange(data, size, "data");
    try (Frame frame = Frame.open()) {
      long input = HostPointers.whole(frame, data, size, false, "data");
      long label = name == null ? 0 : frame.text(name, "name");
      JitArrays jit = JitArrays.of(frame, jitOptions);
      return delivered(
          frame,
          link,
          DriverNatives.cuLinkAddData(
              link, type, input, size, label, jit.count(), jit.keys(), jit.values()));
    }
  }

  static int cuLinkAddFile(
      CUlinkState state, int type, String path, @Nullable JITOptions jitOptions) {
    long link = Handles.of(state, "state");
    try (Frame frame = Frame.open()) {
      long file = frame.text(path, "path");
      JitArrays jit = JitArrays.of(frame, jitOptions);
      return delivered(
          frame,
          link,
          DriverNatives.cuLinkAddFile(link, type, file, jit.count(), jit.keys(), jit.values()));
    }
  }

  static int cuLinkComplete(CUlinkState state, Pointer cubinOut, long @Nullable [] sizeOut) {
    long link = Handles.of(state, "state");
    long[] sizes = sizeOut == null ? new long[1] : Checks.holds(sizeOut, 1, "sizeOut");
    try (Frame frame = Frame.open()) {
      long size = frame.allocate(8);
      int code =
          Handles.receive(
              frame, cubinOut, "cubinOut", slot -> DriverNatives.cuLinkComplete(link, slot, size));
      sizes[0] = frame.getLong(size);
      PointerAccess.setHostAllocation(cubinOut, PointerAccess.value(cubinOut), sizes[0]);
      return delivered(frame, link, code);
    }
  }

  static int cuLinkDestroy(CUlinkState state) {
    return JitScopes.close(Handles.of(state, "state"), DriverNatives::cuLinkDestroy);
  }

  /** Programs pass one {@link JITOptions} to every call, so the link's own logs must come last. */
  private static int delivered(Frame frame, long link, int code) {
    frame.deliver();
    JitScopes.deliver(link);
    return code;
  }
}
