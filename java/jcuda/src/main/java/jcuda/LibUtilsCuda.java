package jcuda;

/** How JCuda's own library jars load their native code. */
public class LibUtilsCuda {
  private LibUtilsCuda() {}

  /** Is {@link LibUtils#loadLibrary}. */
  public static void loadLibrary(String libraryName, String... dependentLibraryNames) {
    LibUtils.loadLibrary(libraryName, dependentLibraryNames);
  }
}
