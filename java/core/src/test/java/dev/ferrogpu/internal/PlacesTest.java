package dev.ferrogpu.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.junit.GpuTest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacesTest {
  private static String here() {
    return "PlacesTest.java:" + new Throwable().getStackTrace()[1].getLineNumber();
  }

  @Test
  void framesOfTheLibraryAndOfTheJdkAreSkipped() {
    assertEquals(here(), Places.find());
    assertEquals(List.of(here()), Stream.generate(Places::find).limit(1).toList());
    assertEquals(
        "", CompletableFuture.supplyAsync(Places::find, it -> new Thread(it).start()).join());
  }

  @GpuTest
  void aPlaceIsNoWorkOfItsOwn(Gpu gpu) {
    Places.note();
    assertEquals(List.of(), gpu.profile(Places::note).totals());
  }
}
