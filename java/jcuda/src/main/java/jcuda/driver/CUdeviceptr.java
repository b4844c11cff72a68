package jcuda.driver;

import jcuda.Pointer;

/** An address in device memory. */
public class CUdeviceptr extends Pointer {
  /** Makes a null pointer, for a call to fill in. */
  public CUdeviceptr() {}

  /** Makes a copy of {@code other}. */
  protected CUdeviceptr(CUdeviceptr other) {
    super(other);
  }

  /** Makes a pointer that lies {@code byteOffset} bytes after {@code other}. */
  protected CUdeviceptr(CUdeviceptr other, long byteOffset) {
    super(other, byteOffset);
  }

  @Override
  public CUdeviceptr withByteOffset(long byteOffset) {
    return new CUdeviceptr(this, byteOffset);
  }

  @Override
  public String toString() {
    return "CUdeviceptr[nativePointer=0x"
        + Long.toHexString(getNativePointer())
        + ",byteOffset="
        + getByteOffset()
        + "]";
  }
}
