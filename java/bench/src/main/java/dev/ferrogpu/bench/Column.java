package dev.ferrogpu.bench;

/** A library in the table. */
enum Column {
  SAFE("safe API"),
  DROP_IN("drop-in"),
  JCUDA("JCuda"),
  JAVACPP("JavaCPP"),
  JOCL("JOCL"),
  LWJGL("LWJGL"),
  C("C");

  final String title;

  Column(String title) {
    this.title = title;
  }
}
