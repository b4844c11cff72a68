package dev.ferrogpu.bench;

/** A driver's API, for rows that are the same on both. */
@SuppressWarnings("ImmutableEnumChecker") // Ratios are records of unmodifiable lists.
enum Api {
  CUDA("", "", Ratio.to(Column.JCUDA)),
  OPENCL("cl.", "OpenCL: ", Ratio.to(Column.JOCL, Column.LWJGL));

  final String idPrefix;
  final String titlePrefix;
  final Ratio toPeers;

  Api(String idPrefix, String titlePrefix, Ratio toPeers) {
    this.idPrefix = idPrefix;
    this.titlePrefix = titlePrefix;
    this.toPeers = toPeers;
  }

  /** The row on this API. The rows that it is set beside are this API's too. */
  Row of(Row row) {
    return new Row(
        idPrefix + row.id(),
        titlePrefix + row.title(),
        row.unit(),
        row.bytes(),
        row.ratios().stream()
            .map(
                r ->
                    r instanceof Ratio.ToRow to
                        ? new Ratio.ToRow(idPrefix + to.id(), to.text())
                        : r)
            .toList());
  }
}
