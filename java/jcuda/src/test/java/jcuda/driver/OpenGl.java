package jcuda.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrogpu.internal.JcudaNatives;
import dev.ferrogpu.testkit.TestFiles;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** An OpenGL context without a window, on CUDA's first device. */
final class OpenGl {
  static final int TEXTURE_2D = 0x0DE1;

  private static final int PLATFORM_DEVICE = 0x313F;
  private static final int CUDA_DEVICE = 0x323A;
  private static final int OPENGL_API = 0x30A2;
  private static final int ARRAY_BUFFER = 0x8892;
  private static final int DYNAMIC_DRAW = 0x88E8;
  private static final int R32I = 0x8235;
  private static final int RED_INTEGER = 0x8D94;
  private static final int INT = 0x1404;

  private OpenGl() {}

  private static native long find(String name);

  private static native long invoke(long function, long[] arguments);

  /** Takes numbers, and direct buffers for pointers. */
  private static long call(String name, Object... arguments) {
    long[] words = new long[9];
    for (int i = 0; i < arguments.length; i++) {
      words[i] =
          arguments[i] instanceof Number n ? n.longValue() : JcudaNatives.addressOf(arguments[i]);
    }
    try {
      return invoke(find(name), words);
    } finally {
      Reference.reachabilityFence(arguments);
    }
  }

  /** Makes a new context current on this thread, or skips the test. */
  static void makeCurrent() {
    assumeTrue(System.getProperty("os.name").equals("Linux"), "the test finds OpenGL through EGL");
    System.load(TestFiles.driverDouble("egl").toString());
    assumeTrue(find("eglQueryDevicesEXT") != 0, "libEGL.so.1 is not installed");
    ByteBuffer devices = OnCuda.direct(8 * 16);
    ByteBuffer count = OnCuda.direct(4);
    ByteBuffer ordinal = OnCuda.direct(8);
    call("eglQueryDevicesEXT", 16, devices, count);
    long display = 0;
    for (int i = 0; i < count.getInt(0); i++) {
      long device = devices.getLong(8 * i);
      if ((int) call("eglQueryDeviceAttribEXT", device, CUDA_DEVICE, ordinal) != 0
          && ordinal.getLong(0) == 0) {
        display = call("eglGetPlatformDisplayEXT", PLATFORM_DEVICE, device, 0);
      }
    }
    assumeTrue(display != 0, "EGL lists no CUDA device");
    assertNotEquals(0, (int) call("eglInitialize", display, 0, 0));
    call("eglBindAPI", OPENGL_API);
    long context = call("eglCreateContext", display, 0, 0, 0);
    assertNotEquals(0, context);
    assertNotEquals(0, (int) call("eglMakeCurrent", display, 0, 0, context));
  }

  private static ByteBuffer bytes(int[] values) {
    ByteBuffer bytes = OnCuda.direct(4 * values.length);
    bytes.asIntBuffer().put(values);
    return bytes;
  }

  private static int[] ints(ByteBuffer bytes) {
    assertEquals(0, (int) call("glGetError"));
    int[] values = new int[bytes.capacity() / 4];
    Arrays.setAll(values, i -> bytes.getInt(4 * i));
    return values;
  }

  private static int generate(String function) {
    ByteBuffer name = OnCuda.direct(4);
    call(function, 1, name);
    return name.getInt(0);
  }

  /** Makes a buffer, which stays bound. */
  static int buffer(int... values) {
    int name = generate("glGenBuffers");
    call("glBindBuffer", ARRAY_BUFFER, name);
    call("glBufferData", ARRAY_BUFFER, 4 * values.length, bytes(values), DYNAMIC_DRAW);
    return name;
  }

  static int[] readBuffer(int count) {
    ByteBuffer bytes = OnCuda.direct(4 * count);
    call("glGetBufferSubData", ARRAY_BUFFER, 0, 4 * count, bytes);
    return ints(bytes);
  }

  /** Makes a texture with one row of ints, which stays bound. */
  static int texture(int... values) {
    int name = generate("glGenTextures");
    call("glBindTexture", TEXTURE_2D, name);
    call("glTexStorage2D", TEXTURE_2D, 1, R32I, values.length, 1);
    call("glTexSubImage2D", TEXTURE_2D, 0, 0, 0, values.length, 1, RED_INTEGER, INT, bytes(values));
    return name;
  }

  static int[] readTexture(int count) {
    ByteBuffer bytes = OnCuda.direct(4 * count);
    call("glGetTexImage", TEXTURE_2D, 0, RED_INTEGER, INT, bytes);
    return ints(bytes);
  }
}
