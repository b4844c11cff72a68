# shellcheck shell=bash
# The CPU device, the linters, and the further JDKs that the loader is tried on.

apt_install pocl-opencl-icd ocl-icd-libopencl1 xz-utils

conda_env linters shellcheck actionlint
PATH=$PATH:$FERROGPU_TOOLS/linters/bin
rustup -q component add clippy rustfmt

conda_env jdk21 --no-deps openjdk=21
conda_env jdk25 --no-deps openjdk=25
export FERROGPU_TEST_JDKS=$FERROGPU_TOOLS/jdk21/lib/jvm:$FERROGPU_TOOLS/jdk25/lib/jvm
