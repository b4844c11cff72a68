package dev.ferrogpu.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails the test during which {@code -Xcheck:jni} warned. JUnit finds it as a service. */
public final class JniWarnings implements AfterEachCallback, AfterAllCallback {
  /** SIGFPE is the one handler that ferrogpu replaces on purpose, to share it with PoCL. */
  private static final Pattern WARNING =
      Pattern.compile(
          "WARNING in native method|WARNING: JNI|Calling other JNI functions in the scope of"
              + "|Warning: SIG(?!FPE)\\w+ handler");

  private long bytesRead;

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    checkNewOutput();
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    checkNewOutput();
  }

  private void checkNewOutput() throws IOException {
    RunFolder run = RunFolder.ofThisJvm().orElse(null);
    if (run == null) {
      return;
    }
    try (InputStream log = Files.newInputStream(run.jvmLog())) {
      log.skipNBytes(bytesRead);
      byte[] bytes = log.readAllBytes();
      bytesRead += bytes.length;
      String output = new String(bytes, UTF_8);
      assertFalse(WARNING.matcher(output).find(), () -> "-Xcheck:jni warned:\n" + output);
    }
  }
}
