package jcuda.runtime;

import jcuda.NativePointerObject;

/**
 * A texture reference. No call of the runtime API has taken one since CUDA 12; the driver API's
 * {@link jcuda.driver.CUtexref} still works.
 */
public class textureReference extends NativePointerObject {
  /** Whether coordinates run from 0 to 1. */
  public int normalized;

  /** A {@link cudaTextureFilterMode}. */
  public int filterMode;

  /** A {@link cudaTextureAddressMode} for each dimension. */
  public int[] addressMode = new int[3];

  /** The format of the texels. */
  public cudaChannelFormatDesc channelDesc = new cudaChannelFormatDesc();

  /** Whether reads convert from sRGB. */
  public int sRGB;

  /** The limit for anisotropic filtering. */
  public int maxAnisotropy;

  /** The {@link cudaTextureFilterMode} between levels. */
  public int mipmapFilterMode;

  /** What is added to the level. */
  public float mipmapLevelBias;

  /** The lowest level. */
  public float minMipmapLevelClamp;

  /** The highest level. */
  public float maxMipmapLevelClamp;

  /** Whether trilinear filtering is exact. */
  public int disableTrilinearOptimization;

  /** Makes a null reference. */
  public textureReference() {}

  @Override
  public String toString() {
    return "textureReference[nativePointer=0x" + Long.toHexString(getNativePointer()) + "]";
  }
}
