"""Prints OpenCV's default OpenCL device and its constants: a name, a tab and a value on each line."""

import cv2

device = cv2.ocl.Device_getDefault()
for name in dir(device):
    if not name.startswith("_") and name not in ("getDefault", "isExtensionSupported"):
        value = getattr(device, name)()
        print(f"{name}()\t{str(value).lower() if isinstance(value, bool) else value}")
for name in dir(cv2.ocl):
    if name.startswith("Device_") and name != "Device_getDefault":
        # Java's int holds the same 32 bits, with a sign.
        value = (getattr(cv2.ocl, name) + 2**31) % 2**32 - 2**31
        print(f"{name.removeprefix('Device_')}\t{value}")
