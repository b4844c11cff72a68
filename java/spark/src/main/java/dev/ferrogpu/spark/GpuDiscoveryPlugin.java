package dev.ferrogpu.spark;

import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.api.resource.ResourceDiscoveryPlugin;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.resource.ResourceRequest;

/**
 * Tells Spark which GPUs a machine has, in place of a discovery script. Name this class in {@code
 * spark.resources.discoveryPlugin}.
 */
public final class GpuDiscoveryPlugin implements ResourceDiscoveryPlugin {
  /** Spark calls this. */
  public GpuDiscoveryPlugin() {}

  /**
   * The addresses {@code 0}, {@code 1} and so on, for the resource {@code gpu}; nothing for others.
   *
   * @throws dev.ferrogpu.GpuException if the machine has no device; the message says why
   * @throws IllegalStateException if it has only a CPU, and {@code FERROGPU_DEVICE} is not set
   */
  @Override
  public Optional<ResourceInformation> discoverResource(ResourceRequest request, SparkConf conf) {
    return request.id().resourceName().equals(Addresses.RESOURCE)
        ? Optional.of(new ResourceInformation(Addresses.RESOURCE, Addresses.all()))
        : Optional.empty();
  }
}
