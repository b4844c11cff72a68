package dev.ferrogpu.internal;

import dev.ferrogpu.Program;
import dev.ferrogpu.Source;
import dev.ferrogpu.internal.Wire.StructMember;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Checks records against one program's structs, once for each class and parameter. */
public final class RecordChecks {
  private record Use(long kernel, int parameter, Class<?> type) {}

  private final @Nullable Source source;
  private final Set<Use> passed = ConcurrentHashMap.newKeySet();

  /** Without a source, as for PTX, there is nothing to check against. */
  public RecordChecks(@Nullable Source source) {
    this.source = source;
  }

  /** How the parameter's struct differs from the records, or null if it doesn't. */
  public @Nullable String difference(
      Program program, long kernel, int parameter, RecordLayout<?> layout) {
    Use use = new Use(kernel, parameter, layout.type());
    if (source == null || passed.contains(use)) {
      return null;
    }
    List<CType.Member> members = layout.members();
    String[] paths = members.stream().map(CType.Member::path).toArray(String[]::new);
    long[] words =
        members.stream()
            .map(member -> StructMember.pack(member.offset(), member.bytes(), member.content()))
            .flatMapToLong(Arrays::stream)
            .toArray();
    Internals api = Internals.get();
    // Threads that come meanwhile wait for this compile, rather than each running its own.
    synchronized (this) {
      String difference =
          passed.contains(use)
              ? null
              : StructsNatives.difference(
                  api.handle(program.gpu()),
                  api.handle(program),
                  api.encode(source),
                  kernel,
                  parameter,
                  paths,
                  words);
      if (difference == null) {
        passed.add(use);
      }
      return difference;
    }
  }
}
