# shellcheck shell=bash
# The headers of cuBLAS and its kin, without the libraries. The build checks the drop-in's tables against them.

conda_env library-headers --no-deps libcublas-dev=12.6 libcufft-dev=11.3.0 libcurand-dev=10.3.7 \
  libcusparse-dev=12.5.4 libcusolver-dev=11.7.1 libcudnn-dev=9.10 \
  cuda-{cudart-dev,crt-dev,cccl}_linux-64=12.6
headers=$FERROGPU_TOOLS/library-headers
export FERROGPU_TEST_LIBRARY_HEADERS=$headers/include:$headers/targets/x86_64-linux/include
