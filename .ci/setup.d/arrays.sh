# shellcheck shell=bash
# NumPy, which the arrays are compared with.
pip_env numpy 'numpy>=2.1,<3'
export FERROGPU_TEST_NUMPY_PYTHON=$FERROGPU_TOOLS/numpy/bin/python
