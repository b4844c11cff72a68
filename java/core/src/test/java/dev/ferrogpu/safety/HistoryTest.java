package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.safety.History.Call;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The judge of {@link SharedMemoryModelTest}, tried on one cell of two elements. */
class HistoryTest {
  private static Call fill(int start, int end, int value) {
    return new Call("fill", start, end, new History.Change(cells -> cells[0] = value));
  }

  private static Call interruptedUpload(int start, int end, int value) {
    return new Call("upload", start, end, new History.PartialWrite(0, new int[] {value}));
  }

  private static Call read(int start, int end, int... seen) {
    return new Call("download", start, end, new History.Read(0, 2, seen, true));
  }

  private static Call doubled(int start, int end, int... seen) {
    History.Result result = new History.Result(2, seen, (cells, lane) -> lane[0] == 2 * cells[0]);
    return new Call("times", start, end, result);
  }

  private static Call write(int start, int end, int... elements) {
    return new Call("assign", start, end, new History.Write(0, 2, elements));
  }

  private static boolean fit(Call... calls) {
    return new History(1, Arrays.stream(calls).map(List::of).toList()).fitsSomeOrder();
  }

  @Test
  void callsThatOverlapMayComeInEitherOrder() {
    assertTrue(fit(fill(0, 3, 7), read(1, 2, 0, 0)));
    assertTrue(fit(fill(0, 3, 7), read(1, 2, 7, 7)));
  }

  @Test
  void aCallThatHasReturnedComesFirst() {
    assertFalse(fit(fill(0, 1, 7), read(2, 3, 0, 0)));
    assertFalse(fit(read(0, 1, 7, 7), fill(2, 3, 7)));
  }

  @Test
  void aTornCopyFitsNoOrder() {
    assertFalse(fit(fill(0, 3, 7), read(1, 2, 0, 7)));
  }

  @Test
  void aResultShowsOneStateFromWithinItsCall() {
    assertTrue(fit(fill(0, 3, 7), doubled(1, 2, 14, 14)));
    assertFalse(fit(fill(0, 3, 7), doubled(1, 2, 0, 14)));
    assertFalse(fit(doubled(0, 1, 14, 14), fill(2, 3, 7)));
  }

  @Test
  void aWriteGivesEachLaneItsOwnElement() {
    assertTrue(fit(write(0, 1, 3, 4), doubled(2, 3, 6, 8)));
    assertFalse(fit(write(0, 1, 3, 4), doubled(2, 3, 8, 6)));
  }

  @Test
  void anInterruptedUploadHappensInPartButAtOnePlace() {
    Call upload = interruptedUpload(0, 5, 5);
    assertTrue(fit(upload, fill(1, 2, 7), read(6, 7, 5, 7)));
    assertFalse(fit(upload, fill(1, 2, 7), read(6, 7, 5, 0)));
    assertFalse(fit(upload, read(1, 2, 5, 0), read(6, 7, 5, 5)));
  }
}
