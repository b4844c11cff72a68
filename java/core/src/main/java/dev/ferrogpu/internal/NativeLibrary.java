package dev.ferrogpu.internal;

import static dev.ferrogpu.internal.PrivateFolder.LIBRARY_NAME;

import dev.ferrogpu.GpuException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Loads the native library, once for each class loader.
 *
 * <p>A JVM binds a library file to one class loader, so each loader gets a private copy of the
 * jar's library, which is deleted as soon as it is mapped.
 */
public final class NativeLibrary {
  private static final String LIBRARY_PROPERTY = "ferrogpu.library";
  private static final String FOLDER_PROPERTY = "ferrogpu.tmpdir";

  private static final Optional<String> PROBLEM = attempt();

  private NativeLibrary() {}

  /**
   * Makes the native methods callable.
   *
   * @throws GpuException if the library can't be loaded; the message lists every try
   */
  public static void load() {
    if (PROBLEM.isPresent()) {
      throw new GpuException(PROBLEM.get());
    }
  }

  /** Loads the library if it can, and otherwise returns why not. */
  public static Optional<String> problem() {
    return PROBLEM;
  }

  private static Optional<String> attempt() {
    String file = System.getProperty(LIBRARY_PROPERTY, "");
    try {
      return (file.isEmpty() ? loadFromJar() : loadFile(file)).or(NativeLibrary::checkVersion);
    } catch (IllegalCallerException e) {
      return Optional.of(
          "this JVM denies native access to ferrogpu: start it with --enable-native-access="
              + Objects.requireNonNullElse(
                  NativeLibrary.class.getModule().getName(), "ALL-UNNAMED"));
    }
  }

  private static Optional<String> loadFile(String file) {
    try {
      System.load(Path.of(file).toAbsolutePath().toString());
      return Optional.empty();
    } catch (UnsatisfiedLinkError | InvalidPathException e) {
      return Optional.of("cannot load -D" + LIBRARY_PROPERTY + "=" + file + ": " + e.getMessage());
    }
  }

  private static Optional<String> loadFromJar() {
    String platform = Platform.name();
    URL library =
        NativeLibrary.class.getResource("/META-INF/ferrogpu/" + platform + "/" + LIBRARY_NAME);
    if (library == null) {
      return Optional.of(
          "this ferrogpu jar has no native library for %s; build one and name it with -D%s"
              .formatted(platform, LIBRARY_PROPERTY));
    }
    StringBuilder tries = new StringBuilder("cannot load ferrogpu's native library. Tried:");
    for (String parent : parentFolders()) {
      try (PrivateFolder folder = PrivateFolder.createIn(Path.of(parent))) {
        if (!parent.equals(System.getProperty(FOLDER_PROPERTY))) {
          folder.requireSafeFromOtherUsers();
        }
        loadCopy(library, folder.library());
        return Optional.empty();
      } catch (IOException | UnsatisfiedLinkError | InvalidPathException e) {
        tries.append("\n  ").append(parent).append(": ").append(e);
      }
    }
    return Optional.of(
        "%s\nName a writable folder that allows execution with -D%s, or an unpacked %s with -D%s."
            .formatted(tries, FOLDER_PROPERTY, LIBRARY_NAME, LIBRARY_PROPERTY));
  }

  private static Set<String> parentFolders() {
    Set<String> folders = new LinkedHashSet<>();
    Stream.of(
            System.getProperty(FOLDER_PROPERTY),
            System.getProperty("java.io.tmpdir"),
            System.getenv("XDG_RUNTIME_DIR"),
            System.getProperty("user.home"),
            System.getProperty("user.dir"))
        .filter(folder -> folder != null && !folder.isEmpty())
        .forEachOrdered(folders::add);
    return folders;
  }

  private static void loadCopy(URL library, Path copy) throws IOException {
    URLConnection connection = library.openConnection();
    // A cached connection would hold the jar open after its class loader is closed.
    connection.setUseCaches(false);
    try (InputStream bytes = connection.getInputStream()) {
      Files.copy(bytes, copy);
    }
    System.load(copy.toString());
  }

  private static Optional<String> checkVersion() {
    String found;
    try {
      found = LibraryNatives.version();
    } catch (UnsatisfiedLinkError e) {
      found = "not a ferrogpu library";
    }
    return found.equals(Bindings.VERSION)
        ? Optional.empty()
        : Optional.of(
            "ferrogpu's classes are version %s, but the native library is %s; use both from one jar"
                .formatted(Bindings.VERSION, found));
  }
}
