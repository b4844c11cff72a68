package jcuda.driver;

import static jcuda.driver.CUresult.CUDA_SUCCESS;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.HostPointers;
import dev.ferrogpu.jcuda.internal.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import jcuda.Pointer;
import org.jspecify.annotations.Nullable;

/** Loads modules and libraries. */
final class ModuleCalls {
  private interface Loader {
    int load(long slot, long image);
  }

  private ModuleCalls() {}

  static int cuModuleLoad(CUmodule module, String fname) {
    try (Frame frame = Frame.open()) {
      long path = frame.text(fname, "fname");
      int code =
          Handles.receive(frame, module, "module", slot -> DriverNatives.cuModuleLoad(slot, path));
      if (code == CUDA_SUCCESS && !Signatures.driverTells()) {
        try {
          byte[] image = Files.readAllBytes(Path.of(fname));
          Signatures.readImage(module, frame.terminated(image), image.length);
        } catch (IOException | InvalidPathException e) {
          // The module has loaded all the same; only its launches go unchecked.
        }
      }
      return code;
    }
  }

  static int cuModuleLoadData(CUmodule module, byte[] image) {
    try (Frame frame = Frame.open()) {
      return load(
          frame,
          module,
          Pointer.to(Checks.present(image, "image")),
          DriverNatives::cuModuleLoadData);
    }
  }

  static int cuModuleLoadFatBinary(CUmodule module, byte[] fatCubin) {
    try (Frame frame = Frame.open()) {
      return load(
          frame,
          module,
          Pointer.to(Checks.present(fatCubin, "fatCubin")),
          DriverNatives::cuModuleLoadFatBinary);
    }
  }

  static int cuModuleGetFunction(CUfunction hfunc, CUmodule hmod, String name) {
    long module = Handles.of(hmod, "hmod");
    try (Frame frame = Frame.open()) {
      long symbol = frame.text(name, "name");
      int code =
          Handles.receive(
              frame,
              hfunc,
              "hfunc",
              slot -> DriverNatives.cuModuleGetFunction(slot, module, symbol));
      Signatures.pass(hmod, name, hfunc);
      return code;
    }
  }

  static int cuModuleLoadDataEx(
      CUmodule phMod,
      Pointer p,
      int numOptions,
      int @Nullable [] options,
      @Nullable Pointer optionValues) {
    try (Frame frame = Frame.open()) {
      return load(frame, phMod, p, rawOptions(frame, numOptions, options, optionValues));
    }
  }

  static int cuModuleLoadDataJIT(
      CUmodule module, Pointer pointer, @Nullable JITOptions jitOptions) {
    try (Frame frame = Frame.open()) {
      return load(frame, module, pointer, JitArrays.of(frame, jitOptions));
    }
  }

  static int cuLibraryLoadData(CUlibrary library, byte[] code, @Nullable JITOptions jitOptions) {
    Checks.present(code, "code");
    return JitScopes.open(
        library,
        "library",
        jitOptions,
        (frame, jit, slot) -> {
          try (Frame call = Frame.open()) {
            return DriverNatives.cuLibraryLoadData(
                slot,
                Images.place(call, Pointer.to(code)),
                jit.keys(),
                jit.values(),
                jit.count(),
                0,
                0,
                0);
          }
        });
  }

  static int cuLibraryLoadFromFile(
      CUlibrary library, String fileName, @Nullable JITOptions jitOptions) {
    return JitScopes.open(
        library,
        "library",
        jitOptions,
        (frame, jit, slot) ->
            DriverNatives.cuLibraryLoadFromFile(
                slot,
                frame.text(fileName, "fileName"),
                jit.keys(),
                jit.values(),
                jit.count(),
                0,
                0,
                0));
  }

  static int cuLibraryUnload(CUlibrary library) {
    return JitScopes.close(Handles.of(library, "library"), DriverNatives::cuLibraryUnload);
  }

  private static int load(Frame frame, CUmodule module, Pointer image, JitArrays jit) {
    return load(
        frame,
        module,
        image,
        (slot, data) ->
            DriverNatives.cuModuleLoadDataEx(slot, data, jit.count(), jit.keys(), jit.values()));
  }

  private static int load(Frame frame, CUmodule module, Pointer image, Loader loader) {
    long data = Images.place(frame, image);
    int code = Handles.receive(frame, module, "module", slot -> loader.load(slot, data));
    frame.deliver();
    if (code == CUDA_SUCCESS && HostPointers.remaining(image) > 0) {
      Signatures.readImage(module, data, HostPointers.remaining(image));
    }
    return code;
  }

  private static JitArrays rawOptions(
      Frame frame, int count, int @Nullable [] keys, @Nullable Pointer values) {
    if (count == 0) {
      return new JitArrays(0, 0, 0);
    }
    Pointer present = Checks.present(values, "optionValues");
    HostPointers.checkRange(present, 8L * count, "optionValues");
    return new JitArrays(
        count,
        Lists.numbers(frame, keys, count, "options"),
        HostPointers.whole(frame, present, Long.MAX_VALUE, true, "optionValues"));
  }
}
