# The programs that device properties are compared with, and the headers of the driver doubles.
apt_install clinfo oclgrind opencl-c-headers libamdhip64-dev
pip_env opencv opencv-python-headless
conda_env hip6 hip-runtime-amd=6.3
export FERROGPU_TEST_OPENCV_PYTHON=$FERROGPU_TOOLS/opencv/bin/python
export FERROGPU_TEST_HIP6=$FERROGPU_TOOLS/hip6/lib/libamdhip64.so.6
export FERROGPU_TEST_REQUIRE_ORACLES=1
