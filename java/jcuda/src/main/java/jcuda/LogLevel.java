package jcuda;

/** How much is written to the {@link System.Logger} named {@code jcuda}. */
public enum LogLevel {
  /** Nothing. */
  LOG_QUIET,
  /** Exceptions in callbacks, and functions that the driver lacks. */
  LOG_ERROR,
  /** As {@link #LOG_ERROR}. */
  LOG_WARNING,
  /** As {@link #LOG_ERROR}. */
  LOG_INFO,
  /** Also each call that fails. */
  LOG_DEBUG,
  /** Also each call that succeeds. */
  LOG_TRACE,
  /** As {@link #LOG_TRACE}. */
  LOG_DEBUGTRACE
}
