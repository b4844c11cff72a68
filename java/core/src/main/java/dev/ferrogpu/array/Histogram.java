package dev.ferrogpu.array;

/**
 * How many elements lie in each bin.
 *
 * @param counts an int64 for each bin
 * @param edges one more than the bins. A bin has its lower edge, and the last also its upper
 */
public record Histogram(GpuArray counts, GpuArray edges) {}
